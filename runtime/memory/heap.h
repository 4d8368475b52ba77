// Follows the program's allocations, so that probes know what is live and how far it extends.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tacit::runtime {

/// Hears of each block while the heap is tracked.
struct HeapListener {
  void (*allocated)(uintptr_t address, size_t bytes);
  void (*released)(uintptr_t address);
};
inline constinit HeapListener heap_listener{};
/// Hears of each known block that is gone for good, with the number of its allocation.
inline constinit void (*free_listener)(uintptr_t address, size_t bytes, uint16_t allocation){};

/// Does nothing behind an allocator other than the C library's or a sanitizer's.
void start_tracking_heap();
/// Whether every call to the C library's `free` is seen.
bool is_heap_tracked();
/// Under a plain executable, or one that hides its symbols, has all other code call
/// the runtime's allocator.
void track_heap_in_new_libraries();

} // namespace tacit::runtime
