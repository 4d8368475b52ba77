// The ways out of a function: returns, exceptions and tail calls.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

namespace tacit::instrumenter {

/// Clones each possible tail call for the case that the `token` variable holds 0. The optimiser can
/// then route the clone past the exit probe, so that dormant code needs no more stack than a plain
/// build. Returns the clones.
std::vector<llvm::CallInst*> keep_tail_calls(llvm::Function& function, llvm::AllocaInst* token);

/// Makes every exception that leaves the function pass through a `resume`, unless it comes from one
/// of the `spared` calls.
void route_exceptions(llvm::Function& function, llvm::ArrayRef<llvm::CallInst*> spared);

/// Each `ret` and `resume`. For a `ret` that follows a musttail call, it gives the call instead.
std::vector<llvm::Instruction*> exits_of(llvm::Function& function);

} // namespace tacit::instrumenter
