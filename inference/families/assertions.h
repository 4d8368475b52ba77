#pragma once

#include "spec/expr/expr.h"

namespace tacit::inference {

/// The conjuncts of the code's own tests, bound and worded as a spec has them. Those that name what
/// the point does not record are left out.
std::vector<spec::Expr> claims_in(std::span<const std::string> texts, const trace::Point& point);

} // namespace tacit::inference
