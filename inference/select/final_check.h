// Makes sure that a spec holds on the runs that it was learned from. Lines are reworded, combined
// and moved after the search has tested them, so this tests them once more as `check` will: from
// their text, with its matcher and its evaluator.
#pragma once

#include "inference/evidence/evidence.h"

namespace tacit::inference {

void drop_refuted_lines(const Evidence& evidence, spec::Spec& spec);

} // namespace tacit::inference
