// Most invariants compare sums of variables. This evaluates those in a few vector scans.
#pragma once

#include "spec/evaluator.h"

#include <optional>

namespace tacit {

/// What evaluate_condition gives, or nothing if the condition has another form or might overflow.
std::optional<std::vector<Truth>> scan_linear(const Node& condition, const Block& block);

} // namespace tacit
