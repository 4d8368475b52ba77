// The probes that record linked objects: see abi::Probes.
#pragma once

#include "abi/objects.h"

namespace tacit::runtime {

TACIT_PROBE void announce_work(const abi::Work* work, const void* frame);
/// Ends the work of an outermost call. Only if the call is positive are its objects recorded.
TACIT_PROBE void record_work(const abi::Work* work, const void* frame, abi::Call call);

} // namespace tacit::runtime
