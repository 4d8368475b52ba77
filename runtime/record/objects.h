// The probes that record linked objects: see abi::Probes.
#pragma once

#include "abi/objects.h"

namespace tacit::runtime {

/// Without any work, it says that longjmp has come back to that frame.
TACIT_PROBE abi::Call announce_work(const abi::Work* work, const void* frame, abi::Call call);
TACIT_PROBE void record_work(const abi::Work* work, const void* frame, abi::Call call);

} // namespace tacit::runtime
