#include "runtime/memory/shadow.h"

#include "abi/wire.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <atomic>

namespace tacit::runtime {
namespace {

using namespace shadow;

constexpr size_t leaf_bytes = leaf_span / abi::granule * sizeof(Entry);
constexpr size_t leaf_count = size_t{1} << (abi::address_bits - leaf_bits);

Entry* make_leaf(size_t index) {
  auto* fresh = map_memory<Entry>(leaf_bytes);
  Entry* existing = nullptr;
  if (fresh == nullptr || leaves[index].compare_exchange_strong(existing, fresh)) {
    return fresh;
  }
  system_call(SYS_munmap, fresh, leaf_bytes);
  return existing;
}

} // namespace

bool start_shadow() {
  leaves = map_memory<std::atomic<Entry*>>(leaf_count * sizeof(Entry*));
  return leaves != nullptr;
}

void mark_block(uintptr_t begin, size_t bytes, Region region, uint16_t allocation) {
  const uintptr_t end = begin + bytes;
  const bool forget = region == Region::unknown || bytes > max_block_bytes;
  // A heap block also owns the address one past its end, which no other block can start at.
  const uintptr_t last = region == Region::heap || region == Region::freed ? end + 1 : end;
  const uint64_t tag = uint64_t{static_cast<uint8_t>(region)} << region_shift |
                       uint64_t{allocation} << allocation_shift;
  for (uintptr_t at = begin; at < last && at <= abi::address_mask;) {
    const uintptr_t stop = std::min(last, (at | (leaf_span - 1)) + 1);
    Entry* leaf = leaves[at >> leaf_bits].load(std::memory_order_acquire);
    if (leaf == nullptr && !forget) {
      leaf = make_leaf(at >> leaf_bits);
    }
    for (; leaf != nullptr && at < stop; at += abi::granule) {
      Entry& entry = leaf[at % leaf_span / abi::granule];
      // Testing first keeps untouched pages of the map from being allocated.
      if (!forget || entry.load(std::memory_order_relaxed) != 0) {
        entry.store(forget ? 0 : tag | (end - at), std::memory_order_relaxed);
      }
    }
    at = std::max(at, stop);
  }
}

} // namespace tacit::runtime
