// Tests are small, and real inputs are not. So each point is also searched on its smaller runs
// alone, and what that finds is tried on the larger ones. A line that only the larger runs suggest
// has never met an input beyond those that it was made to fit. And where growth refuted one line on
// a variable, more growth is likely to refute another. Neither line is enforced, unless the code
// suggests it.
#pragma once

#include "inference/search/support.h"

#include <set>

namespace tacit::inference {

/// False for a line that the code suggests.
bool needs_trial_on_growth(const Candidate& candidate);

/// Two thirds of the runs, with the fewest samples in all. `sizes` has that number for each run.
Training smaller_runs(const Training& training, std::span<const uint64_t> sizes, size_t rows);

class Growth {
public:
  /// For runs of which the larger show nothing that the smaller do not.
  Growth() = default;
  /// The candidates were proposed from the `smaller` of `all` the runs.
  Growth(const Candidates& candidates, Judge& judge, const Training& smaller, const Training& all);

  /// Whether the smaller runs were enough to learn it.
  [[nodiscard]] bool has_found(const Candidate& candidate) const;
  /// Whether the larger runs broke some line on one of its variables, and its own values took too
  /// few combinations to outweigh that.
  [[nodiscard]] bool casts_doubt_on(const Candidate& candidate, Judge& judge,
                                    const Training& all) const;

private:
  bool was_tried_ = false;
  spec::ExprSet survivors_;
  std::set<size_t> refuted_; ///< the columns of the claims that broke
};

} // namespace tacit::inference
