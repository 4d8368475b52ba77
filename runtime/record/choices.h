// A build can record more than a run needs, and tacit chooses, once for each function.
#pragma once

#include "runtime/record/ring_writer.h"

namespace tacit::runtime {

/// The description to record the function by. Every stream of a session gets the same one.
const abi::Function* chosen_for(const abi::Function* whole, abi::Session& session,
                                RingWriter& ring);

} // namespace tacit::runtime
