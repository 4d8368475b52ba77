// Plans the values that a walk by type cannot find, and only the code leads to: an element by its
// subscript, a member of a union, what a `void *` is cast to, a flexible array, and fields beyond
// the walk's limits.
#pragma once

#include "instrumenter/plan/footprint.h"
#include "instrumenter/plan/guarded_fields.h"
#include "instrumenter/plan/union_tags.h"

namespace tacit::instrumenter {

/// Adds to `paths` the values that the function touches from roots of that origin, except the
/// `known` ones. Of what only distant callees touch, it adds just the `guarded` fields.
void walk_accesses(const Effects& effects, const GuardedFields& guarded, const Roots& roots,
                   trace::Origin origin, const std::set<trace::Path>& known, UnionTags& tags,
                   PathWalker& paths);

} // namespace tacit::instrumenter
