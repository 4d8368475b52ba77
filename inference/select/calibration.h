// Chooses what to enforce so that the chance of a false alarm fits a budget, and measures that
// chance.
#pragma once

#include "spec/file/spec.h"

namespace tacit::inference {

struct Calibration {
  double threshold = 0; ///< a line is enforced if its score is above this
  std::optional<spec::FalseAlarms> false_alarms;
  size_t runs_needed = 0; ///< to support the budget, if there are too few
};

/// `alarms` has, for each run, the highest score among the lines that it breaks when they are
/// learned without its fold, or 0.
Calibration calibrate(std::span<const double> alarms, double budget);

/// Scores grow with the number of runs. This raises one from the search without the fold of `run`
/// to what all the runs would give, so that a line that broke there does not seem weaker than a
/// line of the spec with the same support in each run.
double as_from_all_runs(double score, size_t run, size_t runs);

} // namespace tacit::inference
