#include "runtime/memory/shadow.h"

#include "abi/values.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <atomic>

namespace tacit::runtime {
namespace {

using namespace shadow;

constexpr size_t leaf_count = size_t{1} << (abi::address_bits - leaf_bits);
/// Entries of Region::grown count down from this at the block's start.
constexpr size_t grown_bytes = INT32_MAX;

uint64_t entry_for(Region region, uint16_t allocation, size_t bytes) {
  return uint64_t{static_cast<uint8_t>(region)} << region_shift |
         uint64_t{allocation} << allocation_shift | bytes;
}

Leaf* make_leaf(size_t index) {
  auto* fresh = map_memory<Leaf>(sizeof(Leaf));
  Leaf* existing = nullptr;
  if (fresh == nullptr || leaves[index].compare_exchange_strong(existing, fresh)) {
    return fresh;
  }
  system_call(SYS_munmap, fresh, sizeof(Leaf));
  return existing;
}

// These take offsets within one page of the leaf. An entry's size falls as its address rises.

/// Two at a time, in a store that no machine splits within an entry.
void set_granules(Leaf& leaf, uintptr_t begin, uintptr_t end, uint64_t first_entry, uint64_t fall) {
  using Pair [[gnu::vector_size(2 * sizeof(Entry))]] = uint64_t;
  Entry* entry = &leaf.granules[begin / abi::granule];
  Pair pair{first_entry, first_entry - fall};
  size_t count = (end - begin + abi::granule - 1) / abi::granule;
  for (; count >= 2; count -= 2, entry += 2, pair -= 2 * fall) {
    store(at_address(address_of(entry)), pair);
  }
  if (count == 1) {
    entry->store(pair[0], std::memory_order_relaxed);
  }
}

void mark_granules(Leaf& leaf, uintptr_t begin, uintptr_t end, uint64_t first_entry) {
  if (std::atomic<bool>& flag = leaf.has_granules[begin / page_bytes];
      !flag.load(std::memory_order_relaxed)) {
    flag.store(true, std::memory_order_relaxed);
  }
  set_granules(leaf, begin, end, first_entry, abi::granule);
}

/// Testing first keeps untouched pages of the map from being allocated.
void replace(Entry& entry, uint64_t value) {
  if (entry.load(std::memory_order_relaxed) != value) {
    entry.store(value, std::memory_order_relaxed);
  }
}

/// Sets the page's entry, and clears those that would hide it from `begin` to `end`.
void mark_page(Leaf& leaf, uintptr_t begin, uintptr_t end, uint64_t entry) {
  replace(leaf.pages[begin / page_bytes], entry);
  std::atomic<bool>& flag = leaf.has_granules[begin / page_bytes];
  if (flag.load(std::memory_order_relaxed)) {
    set_granules(leaf, begin, end, 0, 0);
    flag.store(end - begin < page_bytes, std::memory_order_relaxed);
  }
}

/// Marks from `begin` up to `last`, page by page. An entry of 0 forgets them.
[[gnu::noinline]] void mark_range(uintptr_t begin, uintptr_t last, uint64_t first_entry) {
  const bool forgets = first_entry == 0;
  for (uintptr_t at = begin; at < last && at <= abi::address_mask;) {
    Leaf* leaf = leaves[at >> leaf_bits].load(std::memory_order_acquire);
    if (leaf == nullptr && !forgets) {
      leaf = make_leaf(at >> leaf_bits);
    }
    const uintptr_t span = leaf == nullptr ? leaf_span : page_bytes;
    const uintptr_t piece = std::min(last, (at | (span - 1)) + 1) - at;
    const uintptr_t offset = at % leaf_span;
    const uint64_t entry = forgets ? 0 : first_entry - (at - begin);
    if (leaf != nullptr && (forgets || piece == page_bytes)) {
      mark_page(*leaf, offset, offset + piece, entry);
    } else if (leaf != nullptr) {
      mark_granules(*leaf, offset, offset + piece, entry);
    }
    at += piece;
  }
}

} // namespace

bool start_shadow() {
  leaves = map_memory<std::atomic<Leaf*>>(leaf_count * sizeof(Leaf*));
  return leaves != nullptr;
}

void mark_block(uintptr_t begin, size_t bytes, Region region, uint16_t allocation) {
  // A heap block also owns the address one past its end, which no other block can start at.
  const size_t owned = region == Region::heap || region == Region::freed ? bytes + 1 : bytes;
  const bool forgets = region == Region::unknown || bytes > max_block_bytes;
  const uint64_t entry = entry_for(region, allocation, bytes);
  // Most blocks are within one page.
  Leaf* leaf = begin <= abi::address_mask && begin % page_bytes + owned < page_bytes
                   ? leaves[begin >> leaf_bits].load(std::memory_order_acquire)
                   : nullptr;
  if (leaf != nullptr && forgets) {
    mark_page(*leaf, begin % leaf_span, begin % leaf_span + owned, 0);
  } else if (leaf != nullptr) {
    mark_granules(*leaf, begin % leaf_span, begin % leaf_span + owned, entry);
  } else {
    mark_range(begin, begin + owned, forgets ? 0 : entry);
  }
}

void mark_growing_block(uintptr_t begin, size_t marked, size_t bytes, Region region,
                        uint16_t allocation) {
  const size_t from = std::max<size_t>(marked - marked % abi::granule, abi::granule);
  mark_range(begin + from, begin + bytes + 1, entry_for(Region::grown, 0, grown_bytes - from));
  mark_range(begin, begin + 1, entry_for(region, allocation, bytes));
}

bool is_growing_block(uintptr_t begin) {
  const Block second = entry_at(begin + abi::granule);
  return second.region == Region::grown && second.remaining == grown_bytes - abi::granule;
}

// Once the block has moved, another may start there. That one does not reach as far as the address,
// or it would have replaced the address's entry.
Block shadow::find_in_grown(uintptr_t address, Block entry) {
  const int64_t distance = static_cast<int64_t>(grown_bytes) - entry.remaining;
  Block first = entry_at(address - static_cast<uintptr_t>(distance));
  first.remaining -= distance;
  return first.region == Region::heap && first.remaining >= 0 ? first : Block{Region::freed};
}

} // namespace tacit::runtime
