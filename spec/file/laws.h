// The laws of a spec. They are stored as ordinary lines, in a section of their own. Their place
// matches no point, so nothing that reads traces ever tests one.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

Place place_of_laws();
bool is_law(const Place& place);

/// Parses a law into an expression that prints as that law. Throws an ExprError.
Expr parse_law_line(std::string_view text);

/// Counts the enforced laws.
size_t count_laws(const Spec& spec);

/// Moves the laws into a spec of their own, with those that were rejected.
Spec take_laws(Spec& spec);
void add_laws(Spec& spec, const Spec& laws);

} // namespace tacit::spec
