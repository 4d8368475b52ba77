// A recorded call notes itself and the line before each call that it makes, for the callee's entry
// to record. The lines come from Clang's locations, which tacit-cc has it track even without -g.
#pragma once

#include "instrumenter/lower/call_graph.h"

#include <llvm/IR/Instructions.h>

namespace tacit::instrumenter {

/// `token` holds the function's abi::Call. The `dormant` calls never run while that is recorded.
void note_call_sites(llvm::Function& function, llvm::AllocaInst* token, const CallGraph& graph,
                     llvm::ArrayRef<llvm::CallInst*> dormant);

} // namespace tacit::instrumenter
