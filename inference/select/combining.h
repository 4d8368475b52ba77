#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Combines findings into the lines that a spec prints: the two ends of a range, variables that are
/// equal, and values that are unchanged. The most useful lines come first. If the point's code is
/// known, claims that share a premise also share a line.
void combine_lines(PointFindings& point);

} // namespace tacit::inference
