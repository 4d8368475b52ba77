#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

/// A point with the variables that these unbound expressions name, for reasoning about a spec when
/// no trace is at hand. Their types are guessed from how they are used.
trace::Point stand_in_point(const Place& place, std::span<const Expr> lines);

} // namespace tacit::spec
