// Reads one array, string, container or list, for a check or in the wire format.
#pragma once

#include "abi/checks.h"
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

/// Leaves the elements where they are, or gathers them at `room` if they are scattered.
void find_sequence(const abi::Step& step, Operands operands, Memory& memory, uint8_t* room,
                   const SampleLimits& limits, abi::Sequence& result);

/// Packs the elements, which are `width` bytes each.
void pack_elements(const abi::Sequence& sequence, unsigned width, uint8_t* to);

/// Returns the end of what it wrote.
uint8_t* write_sequence(const abi::Step& step, Operands operands, Memory& memory, uint8_t* out,
                        SampleLimits limits);

} // namespace tacit::runtime
