#pragma once

#include "inference/evidence.h"

namespace tacit {

struct InferSettings {
  double false_alarms = 0.02;
  bool all = false; ///< keep every candidate that no sample refutes
};

struct Inferred {
  Spec spec;
  size_t runs_needed = 0; ///< to support the budget, if there were too few
  size_t thinned_points =
      0; ///< had too many distinct samples for the families that need all of them
  size_t crowded_points = 0; ///< had too many invariants to keep them all
};

Inferred infer(const Evidence& evidence, const InferSettings& settings);

/// Keeps the lines of `old` that were written by hand.
void keep_written_lines(const Spec& old, Spec& spec);

} // namespace tacit
