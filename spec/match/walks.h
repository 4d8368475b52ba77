// A type has two kinds of sample: the objects that functions are given, and those that the runtime
// reaches by walking links once no call is changing them. A line that relates several objects need
// only hold of the second kind.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

/// Maps a type's walk to the type itself, since a spec has both kinds of line in one section.
Place place_in_spec(Place place);

/// Whether it names `this` or a measure, which only a walk records.
bool needs_walk(const Expr& line);

/// Whether the line may apply to a walk, as far as its unbound text shows.
bool may_apply_in_walk(const Invariant& line, const Spec& spec);

/// Whether a type's line is to be checked at that point of the type. `bound` is the line bound to
/// it.
bool applies_at(const Expr& bound, const trace::Point& point, const Invariant& line,
                const Spec& spec);

} // namespace tacit::spec
