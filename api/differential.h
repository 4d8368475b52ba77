// Differential testing of a library: seeks sequences of calls on which two versions differ, and
// makes a test for each cause.
#pragma once

#include "api/subject.h"
#include "compare/engine/comparison.h"
#include "spec/file/spec.h"

namespace tacit::api {

struct Differences {
  std::vector<compare::Finding> findings;
  Coverage reach;
  std::vector<std::string> unreached; ///< edited functions that no valid sequence ran
  /// The lines of the specs that ruled out a difference as misuse.
  std::set<std::string> forbidding_lines;
};

/// `recordings` are of the old and the new version. The time starts once the drivers are built.
/// `specs` are the old version's, and give the preconditions that a sequence must meet.
Differences seek_differences(std::span<const Recording, 2> recordings, const Settings& settings,
                             std::span<const spec::Spec> specs, double seconds);

} // namespace tacit::api
