// Asks the observers that may allocate, print or write, in a forked copy of the process.
#pragma once

#include "runtime/observe/walker.h"

namespace tacit::runtime {

/// Adds a facet for each result of an observer on the walker's subjects. Returns false if some are
/// missing because the fork failed or the child died. The process must have one thread.
bool ask_in_forked_copy(Walker& walker, const WalkSettings& settings, Vector<abi::Facet>& facets);

} // namespace tacit::runtime
