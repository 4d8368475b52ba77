// Chooses what to enforce so that the chance of a false alarm fits a budget, and measures that
// chance.
#pragma once

#include "spec/file/spec.h"

namespace tacit::inference {

struct Calibration {
  double threshold = 0; ///< a line is enforced if its score is above this
  std::optional<spec::FalseAlarms> false_alarms;
  size_t runs_needed = 0; ///< if there are too few runs to support the budget: how many it takes
};

/// `alarms` has, for each run, the highest score among the lines that it breaks when they are
/// learned without its fold, or 0.
Calibration calibrate(std::span<const double> alarms, double budget);

/// Scores grow with the number of runs. This scales a score from the search without the fold of
/// `run` up to what all the runs would give. Otherwise a line that broke in cross-validation would
/// seem weaker than an equally supported line of the spec.
double as_from_all_runs(double score, size_t run, size_t runs);

} // namespace tacit::inference
