// Compiles every mutant into the program beside the original code, as mutant schemata. The runtime
// switches on at most one.
#pragma once

#include "instrumenter/lower/mutant_marks.h"

#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

/// Replaces the marks, and adds an abi::Mutants to the module if it had any.
void lower_mutants(llvm::Module& module, const MutantMarks& marks);

} // namespace tacit::instrumenter
