#pragma once

#include "inference/search/search.h"
#include "spec/logic/prover.h"

namespace tacit::inference {

/// Removes the findings that follow from the variables' types, from the `inherited` findings, or
/// from the others. Only enforced findings can make an enforced one redundant. Returns whether
/// there were too many to try, in which case the least supported were dropped.
bool remove_redundant(PointFindings& point, std::span<const Finding> inherited,
                      spec::Prover& prover);

} // namespace tacit::inference
