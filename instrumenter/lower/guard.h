// The IR that every probe is made of: a test of one flag, and a call through the runtime's table.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace tacit::instrumenter {

/// The pointer to the runtime's table, which is null unless recording. Each executable and shared
/// library has its own.
llvm::GlobalVariable* probes_pointer(llvm::Module& module);
llvm::Value* load_probes(llvm::IRBuilder<>& builder);

/// Splits the block before `place`, and returns the end of a cold branch for when `value` is not 0.
llvm::Instruction* when_set(llvm::Value* value, llvm::Instruction* place);
llvm::Instruction* when_recording(llvm::Instruction* place);
/// Like `when_set`, for when the `token` variable holds the abi::Call of a recorded call.
llvm::Instruction* when_recorded(llvm::AllocaInst* token, llvm::Instruction* place);

/// Calls the function at byte offset `entry` of the runtime's table.
llvm::CallInst* call_runtime(llvm::IRBuilder<>& builder, size_t entry, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments);

/// A private variable that sanitizers leave alone.
llvm::GlobalVariable* add_global(llvm::Module& module, llvm::Constant* contents, bool is_constant);

/// Keeps sanitizers from checking an access that the program does not make.
template <typename Access>
Access* unchecked(Access* access) {
  access->setNoSanitizeMetadata();
  return access;
}

} // namespace tacit::instrumenter
