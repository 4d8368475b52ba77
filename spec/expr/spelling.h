// Names hide each other: a variable hides an enumerator, two enums may share a name, and `index`
// may be a variable. A line that is printed must read back as the claim that it was.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::spec {

/// The same bound line, spelled so that its text means just that at the point.
Expr unambiguous(const Expr& line, const trace::Point& point);

} // namespace tacit::spec
