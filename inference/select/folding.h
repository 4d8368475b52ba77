#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Joins the two ends of a range, variables that are equal, and values that are unchanged, and
/// puts the most useful lines first.
std::vector<Finding> fold(std::vector<Finding> findings);

} // namespace tacit::inference
