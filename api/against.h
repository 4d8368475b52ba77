// Seeks sequences of calls on which two versions differ, and makes a test of one for each cause.
#pragma once

#include "api/subject.h"
#include "compare/engine/comparison.h"
#include "spec/file/spec.h"

namespace tacit::api {

struct Differences {
  std::vector<compare::Finding> findings;
  Reach reach;
  std::vector<std::string> unreached;     ///< edited functions that no valid sequence ran
  std::set<std::string> forbidding_lines; ///< of the specs, for which a difference was misuse
};

/// `recordings` are of the old and the new version. The time counts from when the drivers are
/// built. `specs` are the old version's, and say what a caller must keep to.
Differences seek_differences(std::span<const Recording, 2> recordings, const Settings& settings,
                             std::span<const spec::Spec> specs, double seconds);

} // namespace tacit::api
