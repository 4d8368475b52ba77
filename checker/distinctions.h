// Finds all that the truth of some lines depends on, so that a program can tell by itself which of
// its calls get the same verdicts.
#pragma once

#include "spec/expr/expr.h"
#include "trace/model/distinctions.h"

namespace tacit::checker {

/// The line is bound to a point.
void add_distinctions(const spec::Expr& line, trace::Distinctions& distinctions);

} // namespace tacit::checker
