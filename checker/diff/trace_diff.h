#pragma once

#include "spec/file/spec.h"
#include "trace/sources.h"

namespace tacit::checker {

struct TraceDiff {
  std::string text;
  bool differs = false;
};

/// Pairs the runs of the same tests on two versions, and says where each pair first parts ways.
/// It leaves out the `unsteady` variables, and any that differ between repeats of an old run.
TraceDiff diff_traces(const trace::Sources& before, const trace::Sources& after,
                      std::span<const spec::Unsteady> unsteady);

} // namespace tacit::checker
