// Spends a part of the false-alarm budget on the lines that have caught mutants.
#pragma once

#include "inference/select/risk.h"

namespace tacit::inference {

/// The part that is kept back for that.
inline constexpr double measured_share = 0.3;

/// Enforces findings that caught faults of `previous` which no enforced finding did. Returns how
/// many more false alarms to expect in a run, which is at most `spare`.
double enforce_what_caught(Points& points, const spec::Spec& previous, const Risks& risks,
                           size_t runs, double spare);

} // namespace tacit::inference
