// A fact that is stated for the program, a type or a function's entry also holds further down.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

/// What a line of the place `from` says at another point, bound to it. Empty if it says nothing
/// there.
std::vector<Expr> inherit(const Expr& line, const Place& from, const trace::Point& point);

/// The places whose lines may say something at this point, from the highest.
std::vector<Place> places_above(const trace::Point& point);

} // namespace tacit::spec
