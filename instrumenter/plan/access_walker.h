// Plans the values that only the code can lead to: an element by its subscript, a member of a
// union, what a `void *` is cast to, a flexible array, and fields beyond the limits of a walk by
// type.
#pragma once

#include "instrumenter/plan/footprint.h"
#include "instrumenter/plan/guarded_fields.h"
#include "instrumenter/plan/union_tags.h"

namespace tacit::instrumenter {

/// Adds to `paths` the touched values from roots of that origin, except those that `known` names.
/// Of what only distant callees touch, it takes just the `guarded` fields.
void walk_accesses(const Effects& effects, const GuardedFields& guarded, const Roots& roots,
                   trace::Origin origin, const std::set<trace::Path>& known, UnionTags& tags,
                   PathWalker& paths);

} // namespace tacit::instrumenter
