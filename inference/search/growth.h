// Tests whether lines generalise from small inputs to larger ones.
//
// Tests are small, and real inputs are not. So each point is also searched on its smaller runs
// alone, and those candidates are tested on the larger runs. A line that only the larger runs
// suggest has never met an input bigger than those it was fitted to. And if larger runs refuted one
// line on a variable, still larger ones are likely to refute another. Neither kind of line is
// enforced, unless the code suggests it.
#pragma once

#include "inference/search/support.h"

#include <set>

namespace tacit::inference {

/// False for a line that the code suggests.
bool needs_trial_on_growth(const Candidate& candidate);

/// The two thirds of the runs that have the fewest samples. `sizes` has that number for each run.
Training smaller_runs(const Training& training, std::span<const uint64_t> sizes, size_t rows);

class Growth {
public:
  /// For a point where the larger runs add no row to the smaller ones.
  Growth() = default;
  /// `candidates` were proposed from the `smaller` runs, which are a subset of `all`.
  Growth(const Candidates& candidates, CandidateTester& tester, const Training& smaller,
         const Training& all);

  /// Whether the smaller runs were enough to learn it.
  [[nodiscard]] bool has_found(const Candidate& candidate) const;
  /// Whether the larger runs broke some line on one of its variables, and its own values took too
  /// few combinations to outweigh that.
  [[nodiscard]] bool casts_doubt_on(const Candidate& candidate, CandidateTester& tester,
                                    const Training& all) const;

private:
  bool was_tried_ = false;
  spec::ExprSet survivors_;
  std::set<size_t> refuted_; ///< the columns of the claims that broke
};

} // namespace tacit::inference
