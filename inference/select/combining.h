#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Combines findings into the lines that a spec prints: the two ends of a range, variables that are
/// equal, and values that are unchanged. The most useful lines come first. With `joins_any`, claims
/// that share a premise also share a line.
std::vector<Finding> combine_lines(std::vector<Finding> findings, bool joins_any);

} // namespace tacit::inference
