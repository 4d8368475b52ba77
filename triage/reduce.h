// Finds a small subset of some runs from which the same invariants are learned.
#pragma once

#include "triage/subsets.h"

namespace tacit::triage {

struct Reduction {
  std::vector<trace::Run> runs;
  size_t all_runs = 0;
  size_t enforced = 0;
  /// Of the spec's enforced lines, those that follow from the subset's spec.
  size_t recovered = 0;
  /// Of the subset's own lines, those that the other runs refute.
  size_t refuted = 0;
};

/// Runs that can be gone through again and again.
struct Suite {
  std::function<spec::Spec(const std::set<Position>&)> infer;
  std::function<checker::Report(const spec::Spec&)> check; ///< on all, as check_strictly does
  std::function<bool()> is_late = [] { return false; };
  size_t fewest_runs = 0; ///< to choose, if there are so many
};

Reduction reduce(const spec::Spec& spec, const Suite& suite);
Reduction reduce(const spec::Spec& spec, const trace::Sources& traces);

} // namespace tacit::triage
