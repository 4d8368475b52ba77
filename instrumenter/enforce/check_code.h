// Compiles a bound expression to IR that means what the evaluator does.
#pragma once

#include "abi/checks.h"
#include "spec/expr/expr.h"

#include <map>

#include <llvm/IR/IRBuilder.h>

namespace tacit::instrumenter {

/// A variable at one point. Its value is 64 bits as in a column, or an abi::Sequence's address.
struct Operand {
  llvm::Value* value;
  llvm::Value* present;
  unsigned bits = 64;          ///< that an integer needs, with its sign
  abi::ElementType elements{}; ///< of a sequence
};

/// By column.
using Operands = std::map<size_t, Operand>;

/// Calls one of the functions in abi/checks.h.
llvm::CallInst* call_checker(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments);

/// Adds code at the end of the builder's block, which has no terminator yet, and leaves the builder
/// at the end of such a block.
llvm::Value* is_violated(llvm::IRBuilder<>& builder, const spec::Expr& condition,
                         const Operands& operands);

/// Whether a line with that premise would be tested.
llvm::Value* is_met(llvm::IRBuilder<>& builder, const spec::Expr& premise,
                    const Operands& operands);

/// From an element or a scalar as it is stored, the 64 bits that a column holds.
llvm::Value* widen(llvm::IRBuilder<>& builder, llvm::Value* stored, abi::Encoding encoding);

/// The same holds before and after `body`, which is run only if `condition` is true.
void emit_if(llvm::IRBuilder<>& builder, llvm::Value* condition, bool is_rare,
             llvm::function_ref<void()> body);

} // namespace tacit::instrumenter
