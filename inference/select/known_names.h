#pragma once

#include "inference/evidence/evidence.h"

namespace tacit::inference {

/// The names from the training runs that `check` needs and that the inferred lines do not show. One
/// kind is those in hand-written lines, which are then not reported as typing errors. The other is
/// the functions of a type with rules of order, which are then not taken for new ones.
std::vector<std::string> known_names(const Evidence& evidence, const spec::Spec& spec);

} // namespace tacit::inference
