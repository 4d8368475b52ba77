// Defines the semantics of a bound expression by lowering it to terms of the core language. The
// evaluator, the prover, compiled-in checks, asserts and ACSL all translate those terms, so they
// cannot disagree on what a line means.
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

/// When a condition holds and when it fails. If neither is true, the sample does not test it.
struct Verdict {
  const Term& holds;
  const Term& fails;
};

/// Lowers a numeric or boolean expression. A boolean is 0 or 1.
Partial value_of(const Expr& scalar, Terms& terms);

/// Lowers a line. An implication is tested only by the samples that meet its premise. A left shift
/// by more than `widest_left_shift` is undefined.
Verdict verdict_of(const Expr& line, Terms& terms, int widest_left_shift = widest_shift);

} // namespace tacit::spec::core
