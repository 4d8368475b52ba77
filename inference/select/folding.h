#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Joins the two ends of a range, variables that are equal, and values that are unchanged, and
/// puts the most useful lines first. With `joins_any`, claims that share a premise share a line
/// too.
std::vector<Finding> fold(std::vector<Finding> findings, bool joins_any);

} // namespace tacit::inference
