// The samples that `tacit learn` keeps for a review, since it leaves no traces: a summary, and the
// names of its runs. They hold the program's data, so they are private, and git ignores them.
#pragma once

#include "inference/evidence/evidence.h"

#include <filesystem>

namespace tacit::review {

struct KeptSamples {
  std::unique_ptr<inference::Evidence> evidence;
  std::vector<std::string> run_names; ///< in the order of its runs
};

std::vector<std::string> names_of_runs(const inference::Evidence& evidence);

/// In `.tacit/samples`, beside the spec.
std::filesystem::path kept_samples_path(const std::filesystem::path& spec);

/// `keeps_all` is the setting that the evidence was made with. Older samples are deleted even if
/// this throws an Error.
void keep_samples(const std::filesystem::path& spec, const inference::Evidence& evidence,
                  bool keeps_all);

KeptSamples read_kept_samples(const std::filesystem::path& path);

} // namespace tacit::review
