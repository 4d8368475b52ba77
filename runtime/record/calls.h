// The probes that record a call: its entry, its later points, and longjmp's return to it.
#pragma once

#include "abi/probes.h"

namespace tacit::runtime {

/// `tacit compare` records only some tests.
inline constinit std::atomic<bool> probes_are_muted = false;

TACIT_PROBE abi::Call enter(abi::Callee* callee, const void* frame);
TACIT_PROBE void probe(abi::Callee* callee, const abi::Position* frame);
TACIT_PROBE void resume(abi::Call call);

/// See abi::Probes.
int64_t call_site_offset();

} // namespace tacit::runtime
