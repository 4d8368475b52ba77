// The values in one sample that a line is about, for a person to read.
#pragma once

#include "spec/expr.h"
#include "trace/block.h"

namespace tacit {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// `sample` has one row.
NamedValues values_of(const Expr& line, const Point& point, const Block& sample);

/// "count = 9, capacity = 8".
std::string print_values(const NamedValues& values);

} // namespace tacit
