// Most invariants compare sums of variables. This evaluates those in a few vector scans.
#pragma once

#include "spec/core/terms.h"
#include "trace/model/block.h"

#include <optional>

namespace tacit::spec {

/// A comparison's truth in each row, as 0 or 1. Returns nothing if the comparison is not linear, or
/// might overflow.
std::optional<std::vector<uint8_t>> scan_linear(const core::Term& comparison,
                                                const trace::Block& block);

} // namespace tacit::spec
