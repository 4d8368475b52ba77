// Describes a line to the runtime, for when its check fails.
#pragma once

#include "instrumenter/enforce/check_code.h"
#include "instrumenter/enforce/enforced.h"

namespace tacit::instrumenter {

/// A type that is large enough for the abi::ShownValues of any line.
llvm::Type* shown_values_type(llvm::LLVMContext& context);

/// Stores the values of the line's variables in `shown_values`, and returns its abi::Check.
llvm::Constant* prepare_report(llvm::IRBuilder<>& builder, const trace::Point& point,
                               const CheckedLine& line, const Operands& operands,
                               llvm::Value* shown_values, bool continues_after_violation);

/// Calls __tacit_violated or its like, whose last argument is the shown values.
void call_reporter(llvm::IRBuilder<>& builder, llvm::StringRef name,
                   llvm::ArrayRef<llvm::Value*> arguments, bool continues_after_violation);

} // namespace tacit::instrumenter
