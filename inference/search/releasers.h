#pragma once

#include "inference/search/program_facts.h"

namespace tacit::inference {

/// Fills in TypeUse::releasers, from the values that the functions' exits had.
void find_releasers(const Evidence& evidence, ProgramFacts& program_facts);

} // namespace tacit::inference
