// Chooses what to enforce so that the chance of a false alarm fits a budget, and measures that
// chance.
#pragma once

#include "spec/spec.h"

namespace tacit {

struct Calibration {
  double threshold = 0; ///< a line is enforced if its score is above this
  std::optional<FalseAlarms> false_alarms;
  size_t runs_needed = 0; ///< to support the budget, if there are too few
};

/// `alarms` has, for each run, the highest score among the lines that it breaks when they are
/// learned without its fold, or 0.
Calibration calibrate(std::span<const double> alarms, double budget);

} // namespace tacit
