// The probes that record a call: its entry, its later points, and longjmp's return to it.
#pragma once

#include "abi/probes.h"

namespace tacit::runtime {

/// `tacit compare` records only some tests.
inline constinit std::atomic<bool> probes_are_muted = false;

/// Stands for a call of which nothing is recorded: see RowShape::may_be_silent. No real call has
/// this number, since no stream has number 0.
inline constexpr abi::Call silent_call = 1;

TACIT_PROBE abi::Call enter(const abi::Function* function, abi::FunctionNumber* number,
                            const void* frame, abi::Types types);
TACIT_PROBE void probe(const abi::Function* function, abi::FunctionNumber* number,
                       const abi::Position* frame);
TACIT_PROBE void resume(abi::Call call);

/// See abi::Probes.
int64_t call_site_offset();

/// Stands for a call that is not recorded, and whose end the runtime must still hear of.
abi::Call call_left_out();

} // namespace tacit::runtime
