// Recording takes memory and stack, so the program may meet a limit that it would otherwise stay
// within. That cannot be avoided, but tacit is told, and says so.
#pragma once

#include "abi/wire.h"

namespace tacit::runtime {

/// Null unless recording.
inline constinit abi::LimitsMet* limits_met = nullptr;

void note_failed_allocation();
void note_stack_depth(size_t bytes);

} // namespace tacit::runtime
