// A caller that passes an index has chosen an element, and what that element must be is part of the
// function's contract even if the body never reads it: a parser is called at a `<`, and starts
// reading after it.
#pragma once

#include "instrumenter/plan/effects.h"

namespace tacit::instrumenter {

/// Where the function subscripts an array at or near a parameter, adds a read of the element at
/// exactly that index. For a struct, it adds reads of the fields that serve as its type tag.
void add_chosen_elements(Effects& effects);

} // namespace tacit::instrumenter
