// A type has two kinds of sample: the objects that functions are given, and those that a walk
// reaches when no call is at work on them. A line that relates objects need only hold of the
// latter.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

/// A spec has both kinds of line in one section.
Place place_in_spec(Place place);

/// Whether it names `this` or a measure, which only a walk records.
bool needs_walk(const Expr& line);

/// As far as its text shows.
bool may_be_due_in_walk(const Invariant& line, const Spec& spec);

/// Whether a line of a type is to be checked at that point of the type, to which it is bound.
bool is_due_at(const Expr& bound, const trace::Point& point, const Invariant& line,
               const Spec& spec);

} // namespace tacit::spec
