// Hands the runtime a description of a module, where the program has a function for that.
#pragma once

#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

enum class Moment : uint8_t { load, unload };

void register_with(llvm::StringRef symbol, Moment moment, llvm::GlobalVariable& description);

/// Stands in for an array until its size is known.
llvm::GlobalVariable* add_stand_in(llvm::Module& module);
/// Replaces it by that many zero bytes, padded to whole words.
llvm::GlobalVariable* replace_by_zeros(llvm::GlobalVariable* stand_in, size_t bytes);

} // namespace tacit::instrumenter
