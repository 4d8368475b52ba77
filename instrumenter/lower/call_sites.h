// Before each call that it makes, a recorded function notes itself and the line, for the callee's
// entry probe to record. The lines come from debug locations, which tacit-cc has Clang track even
// without -g.
#pragma once

#include "instrumenter/lower/call_graph.h"

#include <llvm/IR/Instructions.h>

namespace tacit::instrumenter {

/// `token` holds the function's abi::Call. The `dormant` calls never run in a recorded call.
void note_call_sites(llvm::Function& function, llvm::AllocaInst* token, const CallGraph& graph,
                     llvm::ArrayRef<llvm::CallInst*> dormant);

} // namespace tacit::instrumenter
