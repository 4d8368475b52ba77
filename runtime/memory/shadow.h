// A map from any address to the heap block or array that holds it, in constant time.
// Each 16 bytes of the program's memory have one entry, which says how far the block goes on.
// A page that lies wholly within one block has a single entry instead, so that a large block costs
// little memory. The entry for 16 bytes counts if it is set, and otherwise that for their page.
#pragma once

#include "abi/probes.h"
#include "abi/values.h"
#include "runtime/memory/system.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tacit::runtime {

enum class Region : uint8_t {
  unknown,
  heap,
  freed,
  array,
  grown, ///< only in entries, which then say how far back their block starts
};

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

/// For a heap block that is likely to grow again. Only its first entry has its size and region, so
/// the entries of the first `marked` bytes, which this made, stay as they are.
void mark_growing_block(uintptr_t begin, size_t marked, size_t bytes, Region region,
                        uint16_t allocation);
bool is_growing_block(uintptr_t begin);
namespace shadow {

using Entry = std::atomic<uint64_t>;

inline constexpr unsigned leaf_bits = 26;
inline constexpr uintptr_t leaf_span = uintptr_t{1} << leaf_bits;
inline constexpr unsigned allocation_shift = 32;
inline constexpr unsigned region_shift = 48;

struct Leaf {
  std::array<Entry, leaf_span / abi::granule> granules;
  std::array<Entry, leaf_span / page_bytes> pages;
  std::array<std::atomic<bool>, leaf_span / page_bytes> has_granules; ///< any of the page's is set
};

inline constinit std::atomic<Leaf*>* leaves = nullptr;

[[gnu::always_inline]] inline Block entry_at(uintptr_t address) {
  if (address > abi::address_mask) [[unlikely]] {
    return {};
  }
  const shadow::Leaf* leaf =
      shadow::leaves[address >> shadow::leaf_bits].load(std::memory_order_acquire);
  if (leaf == nullptr) {
    return {};
  }
  const uintptr_t offset = address % shadow::leaf_span;
  uint64_t entry = leaf->granules[offset / abi::granule].load(std::memory_order_relaxed);
  uintptr_t past_entry = offset % abi::granule;
  if (entry == 0) {
    entry = leaf->pages[offset / page_bytes].load(std::memory_order_relaxed);
    past_entry = offset % page_bytes;
  }
  return {.region = static_cast<Region>(entry >> shadow::region_shift),
          .allocation = static_cast<uint16_t>(entry >> shadow::allocation_shift),
          .remaining = int64_t{static_cast<uint32_t>(entry)} - static_cast<int64_t>(past_entry)};
}

[[gnu::cold]] Block find_in_grown(uintptr_t address, Block entry);

} // namespace shadow

[[gnu::always_inline]] inline Block find_block(uintptr_t address) {
  const Block entry = shadow::entry_at(address);
  return entry.region == Region::grown ? shadow::find_in_grown(address, entry) : entry;
}

} // namespace tacit::runtime
