// Hands the runtime a description of a module, where the runtime has a function for that.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

/// Emits the search for a function of the runtime, which goes to `otherwise` if there is none. A
/// plain program has no runtime, so tacit names one that its libraries can load.
llvm::Value* find_in_runtime(llvm::IRBuilder<>& builder, llvm::StringRef symbol,
                             llvm::FunctionType* type, llvm::BasicBlock* otherwise);

enum class Moment : uint8_t { load, unload };

void register_with(llvm::StringRef symbol, Moment moment, llvm::GlobalVariable& description);

/// Stands in for an array until its size is known.
llvm::GlobalVariable* add_stand_in(llvm::Module& module);
/// Replaces it by that many zero bytes, padded to whole words.
llvm::GlobalVariable* replace_by_zeros(llvm::GlobalVariable* stand_in, size_t bytes);

} // namespace tacit::instrumenter
