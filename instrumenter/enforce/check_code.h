// Compiles a bound expression to IR that has the same semantics as the evaluator.
#pragma once

#include "abi/checks.h"
#include "spec/expr/expr.h"

#include <map>

#include <llvm/IR/IRBuilder.h>

namespace tacit::instrumenter {

/// A variable at one point. `value` is 64 bits as a column holds them, or the address of an
/// abi::Sequence.
struct Operand {
  llvm::Value* value;
  llvm::Value* present;
  unsigned bits = 64;          ///< how many bits an integer needs, with its sign
  abi::ElementType elements{}; ///< of a sequence
};

/// By column.
using Operands = std::map<size_t, Operand>;

/// Calls one of the functions in abi/checks.h.
llvm::CallInst* call_checker(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments);

/// Emits the test that the condition fails. The builder must be at the end of a block that has no
/// terminator yet, and is left at the end of such a block.
llvm::Value* is_violated(llvm::IRBuilder<>& builder, const spec::Expr& condition,
                         const Operands& operands);

/// Emits the test that the premise is known to be true.
llvm::Value* is_met(llvm::IRBuilder<>& builder, const spec::Expr& premise,
                    const Operands& operands);

/// Converts an element or a scalar from its stored form to the 64 bits that a column holds.
llvm::Value* widen(llvm::IRBuilder<>& builder, llvm::Value* stored, abi::Encoding encoding);

/// Emits `if (condition) body`. The builder is as for `is_violated`, before and after `body`.
void emit_if(llvm::IRBuilder<>& builder, llvm::Value* condition, bool is_rare,
             llvm::function_ref<void()> body);

} // namespace tacit::instrumenter
