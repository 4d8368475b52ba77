// Prints a spec in the source's own words: `flags & IS_OPEN` for `flags & 1`, `'0'` for 48, and a
// struct by its typedef.
#pragma once

#include "inference/evidence/evidence.h"
#include "inference/search/search.h"

namespace tacit::inference {

/// Removes the findings that take a set of named flags for a number. They would break when the
/// flags are renumbered.
void remove_arithmetic_on_flags(Points& points);

/// Spells the findings' numbers by their names, and returns the value of each name that it could
/// have used.
std::map<std::string, int64_t> name_constants(Points& points, const Evidence& evidence);

/// The alias of each type that has one of its own.
std::map<std::string, std::string> typedefs_in(const Evidence& evidence);

} // namespace tacit::inference
