#pragma once

#include "inference/terms/terms.h"

namespace tacit::inference {

/// `a op b` as a person would put it: `all(a[] > 0)` for `min(a) > 0`, or `unchanged(x)`.
spec::Expr relation(const Term& a, spec::Op op, const Term& b);
spec::Expr relation(const Term& a, spec::Op op, const spec::Expr& constant);

} // namespace tacit::inference
