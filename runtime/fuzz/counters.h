// The counts of basic blocks that the object files of a program keep, as the search gets them.
#pragma once

#include "abi/fuzzing.h"

namespace tacit::runtime {

inline constinit abi::Counters* all_counters = nullptr;

/// Gives the blocks' hashes and the constants, and clears the counts. Returns the counters that
/// hits refer to from now on: libraries that are loaded later do not count.
const abi::Counters* describe_blocks(abi::Exchange& exchange);
/// Clears the counts too.
void report_hits(const abi::Counters* counted, abi::Exchange& exchange);

} // namespace tacit::runtime
