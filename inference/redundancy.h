#pragma once

#include "inference/search.h"
#include "spec/prover.h"

namespace tacit {

/// Removes the findings that follow from the types, from the `inherited` ones, or from the others.
/// An enforced finding only gives way to enforced ones. Returns whether there were too many to try,
/// so that the least supported were dropped.
bool remove_redundant(PointFindings& point, std::span<const Finding> inherited, Prover& prover);

} // namespace tacit
