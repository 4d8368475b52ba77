#pragma once

#include "inference/evidence/evidence.h"

namespace tacit::inference {

/// The names that a check must know the training runs to have had, and that the spec's inferred
/// lines do not show: those in hand-written lines, which are then no typing errors, and the
/// functions of a type with rules of order, which are then not new.
std::vector<std::string> known_names(const Evidence& evidence, const spec::Spec& spec);

} // namespace tacit::inference
