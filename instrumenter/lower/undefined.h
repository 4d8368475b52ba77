// Detects the kinds of undefined behaviour that a program survives with repeatable results.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace tacit::instrumenter {

/// Emits a test for a signed overflow, a shift that is too wide, a real number that does not fit
/// its integer, or an index past an array. Null if the instruction can be none of these.
llvm::Value* is_undefined(llvm::Instruction& instruction, llvm::IRBuilder<>& builder);

} // namespace tacit::instrumenter
