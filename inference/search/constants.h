// Decides whether the code accounts for the constants in a line.
#pragma once

#include "inference/search/line_facts.h"

namespace tacit::inference {

/// Whether a condition in the function compares the line's subject with that constant, give or take
/// 1.
bool is_tested_against(const LineFacts& line, const spec::Expr& constant);

bool has_constant_without_reason(const LineFacts& line);

} // namespace tacit::inference
