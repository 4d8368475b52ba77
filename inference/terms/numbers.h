// Writes numbers and sums as a person would.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::inference {

/// The number from `low` to `high` that has the fewest significant digits. For reals, the arguments
/// and the result are keys: see `make_keys`.
spec::Wide roundest_key(spec::Wide low, spec::Wide high, spec::Type type);

/// `base + 3`, `base - 3`, or `base` itself.
spec::Expr plus(const spec::Expr& base, spec::Wide constant);
/// `factor * base`, or `base` itself.
spec::Expr scaled(spec::Wide factor, const spec::Expr& base);

} // namespace tacit::inference
