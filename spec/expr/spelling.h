// Names hide each other: a variable hides an enumerator, two enums may share a name, and `index`
// may be a variable. A line that is printed must read back as the claim that it was.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::spec {

/// The same bound line, spelled so that its text means just that at the point. `variants` are the
/// descriptions that the point was merged from, at each of which the text will be read.
Expr unambiguous(const Expr& line, const trace::Point& point,
                 std::span<const trace::PointPtr> variants);

} // namespace tacit::spec
