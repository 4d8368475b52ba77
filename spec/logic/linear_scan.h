// Most invariants compare sums of variables. This evaluates those in a few vector scans.
#pragma once

#include "spec/logic/evaluator.h"

#include <optional>

namespace tacit::spec {

/// What evaluate_condition gives, or nothing if the condition has another form or might overflow.
std::optional<std::vector<Truth>> scan_linear(const Node& condition, const trace::Block& block);

} // namespace tacit::spec
