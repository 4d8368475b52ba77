// Spends a part of the false-alarm budget on the lines that have caught mutants.
#pragma once

#include "inference/select/risk.h"

namespace tacit::inference {

/// The share of the budget that is reserved for those lines.
inline constexpr double mutant_budget_share = 0.3;

/// Enforces findings that caught mutants of `previous` which no enforced finding caught. Returns
/// the expected number of extra false alarms per run, which is at most `spare`.
double enforce_mutant_killers(Points& points, const spec::Spec& previous, const Risks& risks,
                              size_t runs, double spare);

} // namespace tacit::inference
