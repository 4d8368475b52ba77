// Restates a line that names `this` or a measure of links in the variables of a function that takes
// such an object.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::annotate {

struct WalkClaim {
  spec::Expr expr;         ///< bound to the function's entry, unless it is skipped
  std::string skip_reason; ///< why C cannot express it, if so
};

/// The line's simple claims. Empty for a line that needs no walk.
std::vector<WalkClaim> claims_of_walk(const spec::Expr& line, const trace::ObjectUse& object,
                                      const trace::Point& entry);

} // namespace tacit::annotate
