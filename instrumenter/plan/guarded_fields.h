// A guard such as `if (n >= alloc) grow()` keeps an invariant of the type, which is due around the
// outermost calls. Those are far from the guard, and would not record its fields for their own
// sake.
#pragma once

#include "instrumenter/plan/path_walker.h"

namespace tacit::instrumenter {

using GuardedFields = std::set<const void*>;

/// The fields that one of these bodies orders against another of their struct.
GuardedFields guarded_fields_in(std::span<const BodyFacts* const> facts);
/// Takes them out of the spares.
void keep_guarded_fields(const GuardedFields& fields, std::vector<Reading>& readings);

} // namespace tacit::instrumenter
