#include "review/kept_samples.h"

#include "analysis/profile.h"
#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/files.h"
#include "inference/evidence/summary_file.h"
#include "trace/record/folder.h"
#include "trace/sources.h"

namespace tacit::review {

using namespace base;
using namespace inference;

namespace {

constexpr std::string_view samples_magic = "\x89tacit-samples";
constexpr uint32_t samples_version = 1;
/// Every `learn` pays for this compression, and the file never leaves the machine, so speed matters
/// more than size.
constexpr int quick_compression = 1;

/// Leaves the reader at the summary.
KeptSamples read_samples_header(ByteReader& in) {
  if (!in.rest().starts_with(samples_magic)) {
    throw Error("these are not samples that 'tacit learn' kept");
  }
  in.bytes(samples_magic.size());
  if (const auto version = in.fixed<uint32_t>(); version != samples_version) {
    throw Error("the samples have format {}, and this tacit reads format {}", version,
                samples_version);
  }
  KeptSamples kept{.evidence = std::make_unique<Evidence>(/*keeps_all=*/in.varint() != 0)};
  for (uint64_t count = in.varint(); count > 0; --count) {
    kept.run_names.emplace_back(in.sized());
  }
  if (!in.rest().starts_with(trace::summary_magic)) {
    throw Error("no summary follows the names of the runs");
  }
  return kept;
}

} // namespace

std::vector<std::string> names_of_runs(const Evidence& evidence) {
  std::vector<std::string> names;
  for (const auto& [hash, repeats] : evidence.runs()) {
    names.push_back(evidence.name_of_run(hash));
  }
  return names;
}

std::filesystem::path kept_samples_path(const std::filesystem::path& spec) {
  return spec.parent_path() / ".tacit" / "samples" / (spec.filename() += ".samples");
}

void keep_samples(const std::filesystem::path& spec, const Evidence& evidence, bool keeps_all) {
  const std::filesystem::path path = kept_samples_path(spec);
  std::error_code absent;
  std::filesystem::remove(path, absent);
  trace::prepare_folder(path.parent_path());
  replace_file(path.parent_path() / ".gitignore", "*\n");

  const std::vector<std::string> names = names_of_runs(evidence);
  ByteWriter out{std::string(samples_magic)};
  out.fixed(samples_version);
  out.varint(keeps_all ? 1 : 0);
  out.varint(names.size());
  for (const std::string& name : names) {
    out.sized(name);
  }
  out.bytes += print_summary(evidence, quick_compression);
  analysis::summary_file_limit.require(out.bytes.size());
  replace_file(path, out.bytes, Access::owner);
}

KeptSamples read_kept_samples(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, analysis::summary_file_limit);
  ByteReader in(bytes);
  KeptSamples kept;
  try {
    kept = read_samples_header(in);
  } catch (const Error& error) {
    throw Error("{}: byte {}: {}", path.string(), bytes.size() - in.rest().size(), error.what());
  }
  parse_summary(in.rest(), path, *kept.evidence);
  if (kept.run_names.size() != kept.evidence->runs().size()) {
    throw Error("{}: the runs and their names do not agree", path.string());
  }
  return kept;
}

} // namespace tacit::review
