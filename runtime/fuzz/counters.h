// Passes the basic-block counters of a program's object files to the search.
#pragma once

#include "abi/fuzzing.h"

namespace tacit::runtime {

inline constinit abi::Counters* all_counters = nullptr;

/// Writes the blocks' hashes and the code's constants to the exchange, and clears the counts.
/// Returns the counters that hits will refer to: libraries that are loaded later are not counted.
const abi::Counters* describe_blocks(abi::Exchange& exchange);
/// Writes the blocks that were hit to the exchange, and clears the counts.
void report_hits(const abi::Counters* counted, abi::Exchange& exchange);

} // namespace tacit::runtime
