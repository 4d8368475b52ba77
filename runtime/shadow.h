// A map from any address to the heap block or array that holds it, in constant time.
// Each 16 bytes of the program's memory have one entry, which says how far the block goes on.
#pragma once

#include "runtime/abi.h"

#include <cstddef>
#include <cstdint>

namespace tacit::runtime {

enum class Region : uint8_t { unknown, heap, freed, array };

struct Block {
  Region region = Region::unknown;
  uint16_t allocation = 0;
  /// Bytes from the address that was asked about to the block's end; negative past the end.
  int64_t remaining = 0;
};

/// Larger blocks stay unknown: their entries would cost too much time and memory.
inline constexpr size_t max_block_bytes = size_t{64} << 20U;

bool start_shadow();
/// `begin` is a multiple of the granule. `Region::unknown` forgets the range.
void mark_block(uintptr_t begin, size_t bytes, Region region, uint16_t allocation);
Block find_block(uintptr_t address);

} // namespace tacit::runtime
