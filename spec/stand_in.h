#pragma once

#include "spec/spec.h"

namespace tacit {

/// A point with the variables that these unbound expressions name, for reasoning about a spec when
/// no trace is at hand. Their types are guessed from how they are used.
Point stand_in_point(const Place& place, std::span<const Expr> lines);

} // namespace tacit
