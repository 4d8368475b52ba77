// Tests are small, and real inputs are not. So each point is also searched on its smaller runs
// alone, and what that finds is tried on the larger ones. A line that only the larger runs suggest
// has never met an input beyond those that it was made to fit, and is not enforced. And where
// growth refuted some lines on a variable, more growth is likely to refute others.
#pragma once

#include "inference/search/support.h"

namespace tacit::inference {

/// Two thirds of the runs, with the fewest samples in all. `sizes` has that number for each run.
Training smaller_runs(const Training& training, std::span<const uint64_t> sizes, size_t rows);

class Growth {
public:
  /// For runs of which the larger show nothing that the smaller do not.
  Growth() = default;
  /// The candidates were proposed from the `smaller` of `all` the runs.
  Growth(const Candidates& candidates, Judge& judge, const Training& smaller, const Training& all);

  /// Whether the smaller runs were enough to learn it. What the code suggests needs none.
  [[nodiscard]] bool has_found(const Candidate& candidate) const {
    return !was_tried_ || candidate.is_in_code || candidate.topic == Topic::modifies ||
           candidate.reason != Reason::samples || survivors_.contains(candidate.whole());
  }
  /// How many lines on any of these columns the larger runs broke.
  [[nodiscard]] size_t refuted_lines_on(std::span<const size_t> columns) const;

private:
  bool was_tried_ = false;
  spec::ExprSet survivors_;
  std::vector<std::vector<size_t>> refuted_; ///< the columns of each claim
};

} // namespace tacit::inference
