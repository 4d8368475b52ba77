#pragma once

#include "inference/search/search.h"
#include "spec/logic/prover.h"

namespace tacit::inference {

/// Removes the findings that follow from the types, from the `inherited` ones, or from the others.
/// An enforced finding only gives way to enforced ones. Returns whether there were too many to try,
/// so that the least supported were dropped.
bool remove_redundant(PointFindings& point, std::span<const Finding> inherited,
                      spec::Prover& prover);

} // namespace tacit::inference
