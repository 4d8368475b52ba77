#pragma once

#include "analysis/profile.h"
#include "inference/evidence/evidence.h"
#include "inference/search/weights.h"

namespace tacit::inference {

struct InferSettings {
  static constexpr double default_false_alarms = 0.02;

  double false_alarms = default_false_alarms;
  bool all = false; ///< keep every candidate that no sample refutes
  /// Told what is being done, and how many points of how many are done. Called from any thread.
  std::function<void(std::string_view, size_t, size_t)> progress = [](auto...) {};
  /// The spec that is being replaced, whose lines stay as they are where they can.
  const spec::Spec* previous = nullptr;
  /// If some runs were chosen for breaking lines, the others: only they show how new runs fare.
  Runs drawn;
  Weights weights = fitted_weights();
};

struct Inferred {
  spec::Spec spec;
  analysis::Profile profile;
  size_t runs_needed = 0; ///< to support the budget, if there were too few
  /// How many points had too many distinct samples for the families that need all of them, too
  /// many variables to combine them all, and too many invariants to keep them all.
  size_t thinned_points = 0;
  size_t wide_points = 0;
  size_t crowded_points = 0;
};

/// The result keeps what people wrote and decided in the old spec. That is asked for only when the
/// long work is done, so that it has the edits that were made meanwhile.
Inferred infer(
    const Evidence& evidence, const InferSettings& settings,
    const std::function<spec::Spec()>& read_old = [] { return spec::Spec(); });

} // namespace tacit::inference
