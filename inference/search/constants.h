// Whether the code gives a reason for the constants in a line.
#pragma once

#include "inference/search/line_facts.h"

namespace tacit::inference {

/// Whether a condition of the function compares the line's subject with about that constant.
bool is_tested_against(const LineFacts& line, const spec::Expr& constant);

bool has_constant_without_reason(const LineFacts& line);

} // namespace tacit::inference
