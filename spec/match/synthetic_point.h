#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

/// Makes up a point that has the variables which these unbound expressions name, for reasoning
/// about a spec without a trace. The variables' types are guessed from how they are used.
trace::Point synthetic_point(const Place& place, std::span<const Expr> lines);

} // namespace tacit::spec
