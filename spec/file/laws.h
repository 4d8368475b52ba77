// The laws of a spec. They are lines like any other, in a section of their own. No point has their
// place, so nothing that reads traces ever tests one.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

Place place_of_laws();
bool is_law(const Place& place);

/// The expression of a law's line, which prints as that law. Throws an ExprError.
Expr parse_law_line(std::string_view text);

/// Those that are enforced.
size_t count_laws(const Spec& spec);

/// Moves the laws into a spec of their own, with those that were rejected.
Spec take_laws(Spec& spec);
void add_laws(Spec& spec, const Spec& laws);

} // namespace tacit::spec
