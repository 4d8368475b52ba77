#include "inference/evidence/summary_file.h"

#include "analysis/profile.h"
#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/compression.h"
#include "base/files.h"
#include "base/text.h"
#include "trace/sources.h"

namespace tacit::inference {

using namespace analysis;
using namespace base;
using namespace trace;

namespace {

constexpr uint32_t format_version = 2;
/// About what an entry of a list or a map takes, beside its text.
constexpr size_t entry_bytes = 128;

bool is_valid(Presence presence, const Variable& variable) {
  return is_among(presence, {Presence::missing, Presence::present}) ||
         (variable.is_sequence() && is_among(presence, {Presence::unwritten, Presence::too_long}));
}

/// A row must unpack without reading past its end.
void require_valid(std::string_view row, const Point& point) {
  ByteReader in(row);
  for (const Variable& variable : point.variables) {
    const auto presence = in.fixed<Presence>();
    const uint64_t folded = presence == Presence::missing ? 0 : in.varint();
    if (!is_valid(presence, variable) || (variable.is_sequence() && folded % 2 != 0)) {
      throw Error("a sample of {} is not valid", point.owner);
    }
    for (uint64_t i = 0; variable.is_sequence() && presence == Presence::present && i < folded / 2;
         ++i) {
      in.varint();
    }
  }
}

} // namespace

class SummaryWriter {
public:
  SummaryWriter(const Evidence& evidence, int level) : evidence_(evidence), level_(level) {}

  std::string print() {
    file_.bytes = summary_magic;
    file_.fixed(format_version);
    write_runs();
    for (const auto& [identity, variant] : evidence_.variants_) {
      write_variant(variant);
    }
    write_repeats();
    write_coverage();
    write_builds();
    out_.bytes = evidence_.literals_.encode();
    end_section();
    return std::move(file_.bytes);
  }

private:
  void end_section() {
    const std::string frame = compress(std::exchange(out_.bytes, {}), level_);
    file_.fixed(hash_text(frame));
    file_.sized(frame);
  }

  void write_runs() {
    out_.varint(evidence_.scale_);
    out_.varint(evidence_.sampling_);
    out_.varint(evidence_.runs_read_);
    out_.varint(evidence_.hashes_.size());
    for (const auto& [hash, count] : evidence_.hashes_) {
      run_numbers_.emplace(hash, run_numbers_.size());
      out_.fixed(hash);
      out_.varint(count);
    }
    out_.varint(evidence_.unusual_.size());
    for (const Run& run : evidence_.unusual_runs()) {
      out_.sized(run.name);
      out_.varint(run.crashed() || run.was_killed() ? static_cast<uint64_t>(run.code) : 0);
      out_.sized(run.incomplete);
      out_.sized(run.unreturned);
    }
    out_.varint(evidence_.variants_.size());
    end_section();
  }

  void write_variant(const Variant& variant) {
    variant_numbers_.emplace((*variant.points.begin())->identity, variant_numbers_.size());
    std::set<std::string> points;
    for (const PointPtr& point : variant.points) {
      points.insert(encode_point(*point));
    }
    out_.varint(points.size());
    std::ranges::for_each(points, [&](const std::string& each) { out_.sized(each); });
    out_.varint(variant.is_crowded ? 1 : 0);

    // A row is written where it first comes, and is referred to by its number after that.
    const RowTable& rows = variant.rows;
    std::vector<uint32_t> written(rows.size());
    uint32_t count = 0;
    out_.varint(variant.visits.size());
    for (const auto& [run, visit] : variant.visits) {
      out_.varint(run_numbers_.at(run));
      out_.varint(visit.samples);
      out_.varint(visit.is_thinned ? 1 : 0);
      out_.varint(visit.rows.size());
      for (const auto& [number, repeats] : visit.rows) {
        out_.varint(written[number]);
        if (written[number] == 0) {
          written[number] = ++count;
          out_.sized(rows[number]);
        }
        out_.varint(repeats);
      }
    }
    end_section();
  }

  void write_repeats() {
    out_.varint(evidence_.steadiness_.repeats().size());
    for (const auto& [key, repeats] : evidence_.steadiness_.repeats()) {
      out_.fixed(key);
      // A run that repeats another's samples adds no variants, even if its build differs.
      RunDigest points = repeats.first;
      std::erase_if(points,
                    [&](const auto& each) { return !variant_numbers_.contains(each.first); });
      out_.varint(points.size());
      for (const auto& [identity, entry] : points) {
        out_.varint(variant_numbers_.at(identity));
        std::ranges::for_each(entry.columns, [&](Sum sum) { out_.fixed(sum.unordered); });
      }
      out_.varint(repeats.differing.size());
      for (const auto& [place, name] : repeats.differing) {
        out_.fixed(place.kind);
        out_.sized(place.owner);
        out_.sized(place.file);
        out_.sized(name.text());
      }
    }
    end_section();
  }

  void write_coverage() {
    const Coverage& coverage = evidence_.coverage_;
    out_.varint(coverage.programs.size());
    for (const auto& [name, runs] : coverage.programs) {
      out_.sized(name);
      out_.varint(runs);
    }
    out_.varint(coverage.type_files.size());
    std::ranges::for_each(coverage.type_files, [&](const std::string& each) { out_.sized(each); });
    for (const auto& [key, function] : coverage.functions) {
      out_.sized(key.first);
      out_.sized(key.second);
      for (const uint64_t number : {uint64_t{function.is_listed ? 1U : 0U}, function.exits,
                                    function.runs, function.exit_texts.size()}) {
        out_.varint(number);
      }
      for (size_t site = 0; site < function.exit_texts.size(); ++site) {
        out_.sized(function.exit_texts[site]);
        out_.varint(function.taken.contains(site) ? 1 : 0);
      }
    }
    end_section();
  }

  void write_builds() {
    for (const auto& [program, builds] : evidence_.builds_.programs()) {
      for (const auto& [id, functions] : builds) {
        out_.sized(program);
        out_.sized(id);
        out_.varint(functions.size());
        for (const auto& [file, signature] : functions) {
          out_.sized(file);
          out_.sized(signature);
        }
      }
    }
    end_section();
  }

  const Evidence& evidence_;
  int level_;
  ByteWriter file_;
  ByteWriter out_;
  std::map<uint64_t, size_t> run_numbers_;
  std::map<uint64_t, size_t> variant_numbers_;
};

class SummaryReader {
public:
  SummaryReader(std::string_view bytes, Evidence& evidence)
      : size_(bytes.size()), file_(bytes), evidence_(evidence) {}

  /// Of the section that is being read.
  [[nodiscard]] size_t offset() const { return offset_; }

  void read() {
    file_.bytes(summary_magic.size());
    const auto version = file_.fixed<uint32_t>();
    if (version == 0 || version > format_version) {
      throw Error("the summary has format {}, and this tacit reads formats 1 to {}", version,
                  format_version);
    }
    for (uint64_t count = read_runs(); count > 0; --count) {
      read_variant();
    }
    read_repeats();
    read_coverage();
    read_builds();
    if (version > 1) {
      read_literals();
    }
    if (!file_.rest().empty()) {
      offset_ = size_ - file_.rest().size();
      throw Error("more follows the end of the summary");
    }
  }

private:
  void begin_section() {
    offset_ = size_ - file_.rest().size();
    uint64_t checksum = 0;
    std::string_view frame;
    try {
      checksum = file_.fixed<uint64_t>();
      frame = file_.sized();
    } catch (const Error&) {
      throw Error("the summary is truncated");
    }
    if (hash_text(frame) != checksum) {
      throw Error("the summary is damaged: a section does not match its checksum");
    }
    expansion_.read(frame.size());
    section_ = decompress(frame, expansion_, 2);
    in_ = ByteReader(section_);
  }

  /// Reads the size of a list.
  uint64_t list_size(size_t bytes_each = entry_bytes) {
    const uint64_t count = in_.varint();
    expansion_.hold(count, bytes_each);
    return count;
  }

  PointPtr read_point() {
    const std::string_view text = in_.sized();
    description_limit.require(text.size());
    PointPtr point = decode_point(text);
    expansion_.hold(point->variables.size() + 1, sizeof(Variable));
    return point;
  }

  template <typename T>
  static const T& numbered(const std::vector<T>& all, uint64_t number) {
    if (number >= all.size()) {
      throw Error("the summary is damaged: it refers to something that it does not hold");
    }
    return all[number];
  }

  /// Returns the number of variants.
  uint64_t read_runs() {
    begin_section();
    if (const uint64_t scale = in_.varint(); scale != evidence_.scale_) {
      throw Error("the summary was made {} --all, and must be used so",
                  scale > 1 ? "with" : "without");
    }
    const std::scoped_lock lock(evidence_.mutex_);
    evidence_.sampling_ = std::max(evidence_.sampling_, static_cast<uint32_t>(in_.varint()));
    evidence_.runs_read_ += in_.varint();
    for (uint64_t count = list_size(); count > 0; --count) {
      const uint64_t hash = runs_.emplace_back(in_.fixed<uint64_t>());
      evidence_.hashes_[hash] += std::max<uint64_t>(in_.varint(), 1);
    }
    for (uint64_t count = list_size(2 * sizeof(Run)); count > 0; --count) {
      Run& run = evidence_.unusual_.emplace_back();
      run.name = in_.sized();
      run.code = static_cast<int>(in_.varint());
      run.ending = run.code != 0 ? abi::Ending::signalled : abi::Ending::unknown;
      run.incomplete = in_.sized();
      run.unreturned = in_.sized();
    }
    return in_.varint();
  }

  void read_variant() {
    begin_section();
    std::set<PointPtr> points;
    const uint64_t point_count = list_size();
    const PointPtr point = *points.insert(points_.emplace_back(read_point())).first;
    for (uint64_t i = 1; i < point_count; ++i) {
      if ((*points.insert(read_point()).first)->identity != point->identity) {
        throw Error("the descriptions of {} do not agree", point->owner);
      }
    }
    const bool is_crowded = in_.varint() != 0;
    std::vector<std::string_view> rows;
    for (uint64_t visits = list_size(); visits > 0; --visits) {
      const uint64_t run = numbered(runs_, in_.varint());
      KeptRows kept{.samples = in_.varint(), .is_thinned = in_.varint() != 0};
      size_t copied = 0;
      for (uint64_t count = list_size(sizeof(Variant::Visit::rows[0])); count > 0; --count) {
        const uint64_t number = in_.varint();
        if (number == 0) {
          require_valid(rows.emplace_back(in_.sized()), *point);
          // Each of its bytes may become an element, in a few places at once.
          expansion_.require_room(rows.back().size(), 4 * sizeof(int64_t));
        }
        const std::string_view row = number == 0 ? rows.back() : numbered(rows, number - 1);
        const size_t bytes = row.size() + entry_bytes;
        expansion_.hold(bytes);
        copied += bytes;
        kept.rows.emplace_back(row, std::max<uint64_t>(in_.varint(), 1));
      }
      if (kept.rows.empty()) {
        throw Error("a run of {} has no samples", point->owner);
      }
      evidence_.add(points, run, std::move(kept), is_crowded);
      expansion_.release(copied);
    }
  }

  void read_repeats() {
    begin_section();
    for (uint64_t keys = list_size(); keys > 0; --keys) {
      const auto key = in_.fixed<uint64_t>();
      Steadiness::Repeats repeats;
      for (uint64_t count = list_size(); count > 0; --count) {
        const PointPtr& point = numbered(points_, in_.varint());
        PointSums& sums = repeats.first[point->identity];
        sums = {.point = point, .columns = std::vector<Sum>(point->variables.size())};
        std::ranges::generate(sums.columns, [&] { return Sum{in_.fixed<uint64_t>()}; });
      }
      for (uint64_t count = list_size(); count > 0; --count) {
        const auto kind = in_.fixed<PointKind>();
        if (!is_known(kind)) {
          throw Error("an unsteady variable's place is not valid");
        }
        repeats.differing.insert(
            {{kind, std::string(in_.sized()), std::string(in_.sized())}, Path::parse(in_.sized())});
      }
      const std::scoped_lock lock(evidence_.mutex_);
      evidence_.steadiness_.add(key, std::move(repeats));
    }
  }

  void read_coverage() {
    begin_section();
    Coverage coverage;
    for (uint64_t count = list_size(); count > 0; --count) {
      const std::string name(in_.sized());
      coverage.programs[name] = in_.varint();
    }
    for (uint64_t count = list_size(); count > 0; --count) {
      coverage.type_files.emplace(in_.sized());
    }
    while (!in_.rest().empty()) {
      expansion_.hold(sizeof(Coverage::Function) + entry_bytes);
      Coverage::Function& function =
          coverage.functions[{std::string(in_.sized()), std::string(in_.sized())}];
      function = {in_.varint() != 0, in_.varint(), in_.varint()};
      for (uint64_t site = 0, count = list_size(); site < count; ++site) {
        function.exit_texts.emplace_back(in_.sized());
        if (in_.varint() != 0) {
          function.taken.insert(site);
        }
      }
    }
    const std::scoped_lock lock(evidence_.mutex_);
    evidence_.coverage_.merge(coverage);
  }

  void read_builds() {
    begin_section();
    while (!in_.rest().empty()) {
      expansion_.hold(2 * entry_bytes);
      Run run{.command = {std::string(in_.sized())}, .build = std::string(in_.sized())};
      for (uint64_t count = list_size(2 * entry_bytes); count > 0; --count) {
        run.catalogue.push_back({std::string(in_.sized()), std::string(in_.sized())});
      }
      const std::scoped_lock lock(evidence_.mutex_);
      evidence_.builds_.add(run);
    }
  }

  void read_literals() {
    begin_section();
    expansion_.hold(section_.size() / sizeof(uint64_t), entry_bytes / 2);
    const std::scoped_lock lock(evidence_.mutex_);
    evidence_.literals_.add_encoded(section_);
  }

  size_t size_;
  size_t offset_ = 0;
  ByteReader file_;
  Expansion expansion_;
  std::string section_;
  ByteReader in_{""};
  Evidence& evidence_;
  std::vector<uint64_t> runs_;
  std::vector<PointPtr> points_; ///< one of each variant
};

std::string print_summary(const Evidence& evidence, int compression_level) {
  return SummaryWriter(evidence, compression_level).print();
}

void read_summary(const std::filesystem::path& path, Evidence& evidence) {
  parse_summary(read_file(path, summary_file_limit), path, evidence);
}

void parse_summary(std::string_view bytes, const std::filesystem::path& path, Evidence& evidence) {
  SummaryReader reader(bytes, evidence);
  try {
    reader.read();
  } catch (const Error& error) {
    throw Error("{}: byte {}: {}", path.string(), reader.offset(), error.what());
  }
}

} // namespace tacit::inference
