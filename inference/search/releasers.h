#pragma once

#include "inference/search/surroundings.h"

namespace tacit::inference {

/// Fills in TypeUse::releasers, from the values that the functions' exits had.
void find_releasers(const Evidence& evidence, Surroundings& surroundings);

} // namespace tacit::inference
