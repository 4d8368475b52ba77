// Emits the code that registers a module's description with the runtime, if there is a runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

/// Emits a lookup of a function of the runtime, which branches to `otherwise` if there is none. A
/// plain program has no runtime, so tacit names one that its instrumented libraries can load.
llvm::Value* find_in_runtime(llvm::IRBuilder<>& builder, llvm::StringRef symbol,
                             llvm::FunctionType* type, llvm::BasicBlock* otherwise);

enum class Moment : uint8_t { load, unload };

void register_with(llvm::StringRef symbol, Moment moment, llvm::GlobalVariable& description);

/// Adds a placeholder for an array whose size is not known yet.
llvm::GlobalVariable* add_unsized_array(llvm::Module& module);
/// Replaces that placeholder by so many zero bytes, padded to whole words.
llvm::GlobalVariable* replace_by_zeros(llvm::GlobalVariable* unsized, size_t bytes);

} // namespace tacit::instrumenter
