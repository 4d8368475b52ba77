// Names can shadow each other: a variable hides an enumerator, two enums may share a name, and
// `index` may be a variable. A printed line must still parse back to the claim that it was.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::spec {

/// Respells a bound line so that its text is unambiguous at the point. `variants` are the
/// descriptions that the point was merged from; the text will be read at each of them.
Expr unambiguous(const Expr& line, const trace::Point& point,
                 std::span<const trace::PointPtr> variants);

} // namespace tacit::spec
