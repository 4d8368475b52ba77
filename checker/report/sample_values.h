// The values in one sample that a line is about, for a person to read.
#pragma once

#include "spec/expr/expr.h"
#include "trace/model/block.h"

namespace tacit::checker {

using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// `sample` has one row.
NamedValues values_of(const spec::Expr& line, const trace::Point& point,
                      const trace::Block& sample);
/// For each of those that is text or an element of it, that text, to tell where it came from.
using Texts = std::vector<std::optional<std::string>>;
Texts texts_behind(const spec::Expr& line, const trace::Point& point, const trace::Block& sample);

/// "count = 9, capacity = 8".
std::string print_values(const NamedValues& values);

} // namespace tacit::checker
