// Detects whether a call has changed the heap, and so whether it is an observer.
#pragma once

#include "runtime/api/checked_heap.h"

#include <algorithm>
#include <cstring>

namespace tacit::runtime {

/// A digest that changes when one of the blocks is written to or freed.
inline uint64_t digest_of(std::span<const CheckedHeap::Block> blocks) {
  constexpr uint64_t multiplier = 0x9E37'79B9'7F4A'7C15;
  uint64_t digest = 0;
  for (const CheckedHeap::Block& block : blocks) {
    const size_t bytes = block.owner == CheckedHeap::Owner::nobody ? 0 : block.bytes;
    for (size_t at = 0; at < bytes; at += sizeof digest) {
      uint64_t word = 0;
      std::memcpy(&word, block.begin + at, std::min(sizeof word, bytes - at));
      digest = (digest ^ digest >> 32U ^ word) * multiplier + 1;
    }
  }
  return digest;
}

} // namespace tacit::runtime
