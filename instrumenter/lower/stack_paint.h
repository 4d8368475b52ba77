// While recording, fresh stack variables are painted, so that the runtime can tell which of them
// have been written, and it is told where arrays are, so that it knows their extent.
#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

namespace tacit::instrumenter {

/// The variables whose address something else may see. Ask before adding probes.
std::vector<llvm::AllocaInst*> exposed_variables(llvm::Function& function);

/// Whether the runtime must be told when this variable dies.
bool is_announced_array(const llvm::AllocaInst& variable);

/// A variable without lifetime marks is painted before `start`.
void paint(llvm::ArrayRef<llvm::AllocaInst*> variables, llvm::Instruction* start,
           llvm::ArrayRef<llvm::Instruction*> exits);

} // namespace tacit::instrumenter
