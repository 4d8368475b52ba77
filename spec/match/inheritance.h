// Inheritance of lines: what is stated for the program, for a type or for a function's entry also
// holds at the points below those.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

/// Restates a line of the place `from` for another point, bound to it. The result is empty if the
/// line does not apply there.
std::vector<Expr> inherit(const Expr& line, const Place& from, const trace::Point& point);

/// The places whose lines this point may inherit, outermost first.
std::vector<Place> places_above(const trace::Point& point);

} // namespace tacit::spec
