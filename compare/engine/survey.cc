#include "compare/engine/survey.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/parallel.h"
#include "base/text.h"
#include "trace/model/redaction.h"
#include "trace/model/title.h"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <mutex>

namespace tacit::compare {

using namespace base;
using namespace trace;

namespace {

constexpr uint64_t radix = 0x9E37'79B9'7F4A'7C15;
constexpr size_t kept_input_bytes = 1024;

} // namespace

void StreamHash::add(const Transfer& transfer) {
  // The number that a file gets is an accident.
  const uint64_t tag = 1 + (std::min<uint64_t>(transfer.descriptor, 3) << 8U);
  for (const char byte : transfer.bytes) {
    hash = hash * radix + mix_hash(tag, static_cast<unsigned char>(byte));
  }
  size += transfer.bytes.size();
}

uint64_t StreamHash::since(const StreamHash& earlier) const {
  assert(earlier.size <= size && "bytes are only ever added");
  uint64_t shifted = earlier.hash;
  for (uint64_t factor = radix, left = size - earlier.size; left > 0; left /= 2, factor *= factor) {
    shifted *= left % 2 == 1 ? factor : 1;
  }
  return hash - shifted;
}

std::vector<uint64_t> hash_values(const Variable& variable, const Column& column) {
  std::vector<uint64_t> hashes(column.values.size());
  if (!is_among(variable.kind, {Kind::pointer, Kind::opaque})) {
    hash_column(column, hashes);
    return hashes;
  }
  Column without_addresses{column.presence, column.values};
  if (!variable.is_sequence()) {
    std::ranges::replace_if(without_addresses.values, [](int64_t value) { return value != 0; }, 1);
  }
  hash_column(without_addresses, hashes);
  return hashes;
}

std::string SurveyedRun::title() const {
  constexpr size_t shown = 40;
  Redactor redactor;
  redactor.add(run);
  const std::string beginning =
      quote(first_input.substr(0, shown)) + (input.size > shown ? "..." : "");
  return title_of(redactor.redact(run)) + (first_input.empty() || !run.test.empty()
                                               ? ""
                                               : " < " + redactor.redact(beginning, first_input));
}

class Survey::Reader : public RunConsumer {
public:
  Reader(Survey& survey, size_t source, std::mutex& survey_mutex)
      : survey_(survey), survey_mutex_(survey_mutex), result_{.source = source} {}

  [[nodiscard]] Delivery delivery() const override { return Delivery::summed; }
  bool wants(const PointPtr& /*shared*/) override { return false; }

  void add(const PointPtr& point, const Block& block) override {
    if (point->kind == PointKind::table && !point->file.empty()) {
      throw Error("{}: a table has no calls to compare; infer a spec from each, and compare those",
                  point->file);
    }
    if (!bounds_a_call(point->kind)) {
      return;
    }
    const bool has_threads = std::ranges::any_of(block.events, &Event::thread);
    std::unique_lock lock(mutex_);
    result_.has_threads = result_.has_threads || has_threads;
    PointSums& sums = points_[point->identity];
    lock.unlock();
    sums.point = point;
    sums.columns.resize(point->variables.size());
    for (size_t i = 0; i < sums.columns.size(); ++i) {
      if (const Variable& variable = point->variables[i]; is_own(variable, *point)) {
        for (const uint64_t hash : hash_values(variable, block.columns[i])) {
          sums.columns[i].add(hash);
        }
      }
    }
    sums.samples += block.rows();
  }

  void add_sums(const PointSums& more, bool has_threads) override {
    const PointPtr& point = more.point;
    if (!bounds_a_call(point->kind)) {
      return;
    }
    result_.has_threads = result_.has_threads || has_threads;
    PointSums& sums = points_[point->identity];
    sums.point = point;
    sums.samples += more.samples;
    sums.has_written = sums.has_written || more.has_written;
    sums.columns.resize(point->variables.size());
    for (size_t i = 0; i < sums.columns.size(); ++i) {
      if (is_own(point->variables[i], *point)) {
        sums.columns[i].unordered += more.columns[i].unordered;
        sums.columns[i].ordered += more.columns[i].ordered;
      }
    }
  }

  void caught_up(std::span<const Transfer> transfers) override {
    for (const Transfer& transfer : transfers) {
      if (!transfer.is_input) {
        result_.output.add(transfer);
      } else if (transfer.descriptor == 0) {
        result_.input.add(transfer);
        result_.first_input.append(transfer.bytes, 0,
                                   kept_input_bytes - result_.first_input.size());
        result_.read_all_input = transfer.bytes.empty();
      }
    }
  }

  void finish(const Run& run) override {
    const std::scoped_lock lock(survey_mutex_);
    std::ranges::for_each(run.catalogue, std::bind_front(&Reader::note_listed, this));
    ByteWriter out;
    for (const auto& [identity, sums] : points_) {
      const PointPtr& point = sums.point;
      out.varint(number_of(point));
      out.varint(sums.samples);
      out.varint(sums.has_written ? 1 : 0);
      std::ranges::for_each(sums.columns, [&](Sum sum) { out.fixed(sum); });
      result_.samples += sums.samples;
      result_.call_counts_hash += hash_text(point->owner) * sums.samples;
    }
    result_.run = run;
    result_.run.catalogue = {};
    result_.sums = {survey_.sums_.size(), out.bytes.size()};
    survey_.sums_.append(out.bytes);
    if (result_.samples > 0 || !run.test.empty()) {
      survey_.runs_.push_back(std::move(result_));
    }
  }

private:
  /// An exit repeats the values on entry.
  static bool is_own(const Variable& variable, const Point& point) {
    return !variable.hidden && !variable.original &&
           (point.kind == PointKind::entry || !variable.by_value);
  }

  void note_listed(const Listed& listed) {
    if (!listed.signature.empty() && listed.code != 0) {
      SurveyedFunction& function = survey_.functions_[listed.signature];
      function.codes.insert(listed.code);
      place(function, listed.file, listed.line);
    }
  }

  /// The same one, in whatever order the runs are read.
  static void place(SurveyedFunction& function, const std::string& file, int line) {
    if (std::tie(file, line) > std::tie(function.file, function.line)) {
      function.file = file;
      function.line = line;
    }
  }

  size_t number_of(const PointPtr& point) {
    const auto [entry, is_new] =
        survey_.numbers_.try_emplace(point->identity, survey_.points_.size());
    if (is_new) {
      survey_.points_.push_back(point);
      SurveyedFunction& function = survey_.functions_[point->owner];
      function.points[point->identity] = point;
      place(function, point->file, point->kind == PointKind::entry ? point->line : 0);
    }
    return entry->second;
  }

  Survey& survey_;
  std::mutex& survey_mutex_;
  std::mutex mutex_;
  SurveyedRun result_;
  std::map<uint64_t, PointSums> points_; ///< by identity
};

Survey::Survey(const Sources& sources) : sources_(sources) {
  std::mutex mutex;
  for_each_run(sources.size(), [&](size_t index) {
    sources.read(index, [&] { return std::make_unique<Reader>(*this, index, mutex); });
  });
  std::ranges::sort(runs_, {}, &SurveyedRun::source);
}

std::vector<PointSums> Survey::sums_of(const SurveyedRun& run) const {
  std::vector<PointSums> all;
  const std::string bytes = sums_.read(run.sums.first, run.sums.second);
  for (ByteReader in(bytes); !in.rest().empty();) {
    PointSums& sums =
        all.emplace_back(PointSums{points_[in.varint()], in.varint(), {}, in.varint() != 0});
    sums.columns.resize(sums.point->variables.size());
    std::ranges::generate(sums.columns, [&] { return in.fixed<Sum>(); });
  }
  return all;
}

void for_each_run(size_t count, const std::function<void(size_t)>& work) {
  constexpr size_t most_at_once = 4;
  std::atomic<size_t> next = 0;
  parallel_for(std::min(count, most_at_once), [&](size_t /*worker*/) {
    for (size_t index = next++; index < count; index = next++) {
      work(index);
    }
  });
}

} // namespace tacit::compare
