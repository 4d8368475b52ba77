#pragma once

#include "spec/expr/expr.h"
#include "trace/model/block.h"

namespace tacit::spec {

/// Prints an expression in the syntax of a spec. Parsing and printing the result gives the same
/// text.
std::string print(const Expr& expr);

/// A sample's value, for a person to read. A long sequence is abridged.
std::string print_value(const trace::Variable& variable, const trace::Column& column, size_t row);

} // namespace tacit::spec
