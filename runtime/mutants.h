// Chooses the mutant to run, and tells `tacit mutate` what it needs to run this process again.
#pragma once

#include "abi/mutants.h"

namespace tacit::runtime {

void begin_mutants(abi::Mutants& mutants);
void end_mutants(const abi::Mutants& mutants);

} // namespace tacit::runtime
