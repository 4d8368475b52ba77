// The ways out of a function: returns, exceptions and tail calls.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

namespace tacit::instrumenter {

/// Gives each call that may be a tail call a copy for when the `token` variable holds 0. The
/// optimiser can then lead that copy past the exit probe, so dormant code needs no more stack than
/// a plain build. Returns the dormant copies.
std::vector<llvm::CallInst*> keep_tail_calls(llvm::Function& function, llvm::AllocaInst* token);

/// Makes every exception that leaves the function pass a `resume`, except from the `spared` calls.
void route_exceptions(llvm::Function& function, llvm::ArrayRef<llvm::CallInst*> spared);

/// Each `ret` and `resume`. In place of a `ret` after a musttail call stands that call.
std::vector<llvm::Instruction*> exits_of(llvm::Function& function);

} // namespace tacit::instrumenter
