// A line that names `this` or a measure, in the words of a function that takes such an object.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::annotate {

struct WalkClaim {
  spec::Expr expr;     ///< bound to the function's entry, unless it is refused
  std::string refusal; ///< why C cannot say it, if so
};

/// Its simple claims. None for a line that needs no walk.
std::vector<WalkClaim> claims_of_walk(const spec::Expr& line, const trace::ObjectUse& object,
                                      const trace::Point& entry);

} // namespace tacit::annotate
