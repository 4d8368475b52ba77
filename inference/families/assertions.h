#pragma once

#include "spec/expr/expr.h"

namespace tacit::inference {

/// Parses conditions from the source into their conjuncts, bound and worded as a spec has them.
/// Those that name an unrecorded variable are left out.
std::vector<spec::Expr> claims_in(std::span<const std::string> texts, const trace::Point& point);

} // namespace tacit::inference
