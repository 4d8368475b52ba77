#pragma once

#include "inference/evidence/evidence.h"

namespace tacit::inference {

/// The first of inference's steps that left out a line which no sample breaks, as a clause: "chance
/// would explain it". `line` is not bound.
std::string why_left_out(const Evidence& evidence, const trace::Point& whole,
                         const spec::Expr& line);

} // namespace tacit::inference
