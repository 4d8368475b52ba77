// A caller that passes an index has chosen an element, and what that must be is the function's
// contract, even if the body skips it: a parser is called at a `<`, and begins to read after it.
#pragma once

#include "instrumenter/plan/effects.h"

namespace tacit::instrumenter {

/// Where the function subscripts an array by a parameter, or from near it, adds a read of the
/// element at that very index. Of a struct, it is the fields that tell its kind.
void add_chosen_elements(Effects& effects);

} // namespace tacit::instrumenter
