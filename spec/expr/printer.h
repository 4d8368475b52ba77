#pragma once

#include "spec/expr/expr.h"
#include "trace/model/block.h"

namespace tacit::spec {

/// As a spec writes it. Parsing and printing that text gives the same text.
std::string print(const Expr& expr);

/// A sample's value, for a person to read. A long sequence is abridged.
std::string print_value(const trace::Variable& variable, const trace::Column& column, size_t row);

} // namespace tacit::spec
