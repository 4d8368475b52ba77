// What a bound expression means, as terms of the core. The evaluator, the prover, compiled-in
// checks, asserts and contracts each translate those, so they cannot disagree on it.
#pragma once

#include "spec/core/terms.h"

namespace tacit::spec {

/// approx(a, b) allows this much relative error.
inline constexpr double default_tolerance = 1e-9;

} // namespace tacit::spec

namespace tacit::spec::core {

/// A value, which counts only where `defined` is true.
struct Partial {
  const Term& defined;
  const Term& value;
};

/// Where neither is true, the sample does not test the condition.
struct Verdict {
  const Term& holds;
  const Term& fails;
};

/// Of a number or a truth. A truth is 0 or 1.
Partial value_of(const Expr& scalar, Terms& terms);

/// Of a line. If it is an implication, only samples that meet its premise test it. A shift to the
/// left by more than `widest_left_shift` is not defined.
Verdict verdict_of(const Expr& line, Terms& terms, int widest_left_shift = widest_shift);

} // namespace tacit::spec::core
