// A spec holds on the runs that it was learned from. Lines are reworded, joined and moved after the
// search has tested them, so they are tested once more as `check` will test them: from their text,
// by its matcher and its evaluator.
#pragma once

#include "inference/evidence/evidence.h"

namespace tacit::inference {

void drop_refuted_lines(const Evidence& evidence, spec::Spec& spec);

} // namespace tacit::inference
