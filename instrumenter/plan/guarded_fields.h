// A guard such as `if (n >= alloc) grow()` keeps an invariant of the type, which is due around the
// outermost calls. Those are far from the guard, and would not record its fields for their own
// sake.
#pragma once

#include "instrumenter/plan/path_walker.h"

namespace tacit::instrumenter {

/// Takes out of the spares each field that one of these bodies orders against another of its
/// struct.
void keep_guarded_fields(std::span<const BodyFacts* const> facts, std::vector<Reading>& readings);

} // namespace tacit::instrumenter
