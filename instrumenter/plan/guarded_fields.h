// Guarded fields. A guard such as `if (n >= alloc) grow()` maintains an invariant of the type,
// which is checked around the outermost calls. Those are far from the guard, and would not
// otherwise record its fields.
#pragma once

#include "instrumenter/plan/path_walker.h"

namespace tacit::instrumenter {

using GuardedFields = std::set<const void*>;

/// The fields that one of these bodies compares by order with another field of the same struct.
GuardedFields guarded_fields_in(std::span<const BodyFacts* const> facts);
/// Moves those fields from the spares into the footprint.
void keep_guarded_fields(const GuardedFields& fields, std::vector<Reading>& readings);

} // namespace tacit::instrumenter
