#pragma once

#include "inference/evidence/evidence.h"

namespace tacit::inference {

/// A line for each function that some traces describe otherwise than others do.
std::vector<std::string> disagreements_in(const Evidence& evidence);

} // namespace tacit::inference
