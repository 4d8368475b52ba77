// Reads one array, string, container or list, and writes it in the wire format.
#pragma once

#include "abi/probes.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/scalars.h"

namespace tacit::runtime {

/// A step that writes no elements writes at most this much.
inline constexpr size_t max_step_bytes = 16;

struct SampleLimits {
  size_t max_elements;
  /// Elements are not written past here. The buffer goes on for `max_step_bytes` a step.
  const uint8_t* end;
};

/// Returns the end of what it wrote.
uint8_t* write_sequence(const abi::Step& step, Operands operands, Memory& memory, uint8_t* out,
                        SampleLimits limits);

} // namespace tacit::runtime
