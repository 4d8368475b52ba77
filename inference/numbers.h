// Writes numbers and sums as a person would.
#pragma once

#include "spec/expr.h"

namespace tacit {

/// The number from `low` to `high` that has the fewest significant digits. For reals, all three
/// are a summary's keys.
Wide roundest_key(Wide low, Wide high, Type type);

/// `base + 3`, `base - 3`, or `base` itself.
Expr plus(const Expr& base, Wide constant);
/// `factor * base`, or `base` itself.
Expr scaled(Wide factor, const Expr& base);

} // namespace tacit
