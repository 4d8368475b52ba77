#pragma once

#include "spec/expr.h"
#include "trace/block.h"

namespace tacit {

/// As a spec writes it. Parsing and printing that text gives the same text.
std::string print(const Expr& expr);

/// A sample's value, for a person to read. A long sequence is abridged.
std::string print_value(const Variable& variable, const Column& column, size_t row);

} // namespace tacit
