// While recording, fresh stack variables are filled with a known pattern, the *paint*, so that the
// runtime can tell which have been written. It is also told where each array is and how long.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

namespace tacit::instrumenter {

/// The variables whose address may escape. Call it before adding probes.
std::vector<llvm::AllocaInst*> exposed_variables(llvm::Function& function);

/// Whether the runtime must be told when this variable dies.
bool is_announced_array(const llvm::AllocaInst& variable);

/// A variable without lifetime marks is painted before `start`.
void paint(llvm::ArrayRef<llvm::AllocaInst*> variables, llvm::Instruction* start,
           llvm::ArrayRef<llvm::Instruction*> exits);

} // namespace tacit::instrumenter
