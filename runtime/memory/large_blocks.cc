#include "runtime/memory/large_blocks.h"

#include "abi/probes.h"
#include "runtime/memory/guards.h"
#include "runtime/memory/pages.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <atomic>

#include <malloc.h>

namespace tacit::runtime {
namespace {

constexpr size_t max_painted_bytes = size_t{1} << 20U;
/// While the blocks that could be painted add up to more than this, only their starts are.
constexpr size_t max_live_bytes = size_t{32} << 20U;
/// The C library may give a block of this size a mapping of its own.
constexpr size_t sometimes_mapped_bytes = size_t{128} << 10U;

std::atomic<size_t> live_bytes = 0;

struct Pages {
  uintptr_t begin;
  uintptr_t end;
};

Pages whole_pages_of(const void* block, size_t bytes) {
  const size_t page = system_page_bytes();
  const uintptr_t end = address_of(block) + bytes;
  const uintptr_t first = std::min(__builtin_align_up(address_of(block), page), end);
  return {.begin = first, .end = std::max(__builtin_align_down(end, page), first)};
}

} // namespace

void count_allocated(size_t bytes) {
  if (bytes <= max_painted_bytes) {
    live_bytes.fetch_add(bytes, std::memory_order_relaxed);
  }
}

void count_freed(size_t bytes) {
  if (bytes <= max_painted_bytes) {
    live_bytes.fetch_sub(bytes, std::memory_order_relaxed);
  }
}

void paint_block(void* block, size_t written, size_t usable) {
  const bool is_affordable = live_bytes.load(std::memory_order_relaxed) <= max_live_bytes;
  const size_t end = is_affordable ? usable : std::min(usable, small_block_bytes);
  if (written < end && usable <= max_painted_bytes) {
    fill_bytes(static_cast<uint8_t*>(block) + written, abi::paint, end - written);
  }
}

void zero_block(void* block, size_t bytes) {
  const auto [begin, end] = whole_pages_of(block, bytes);
  if (begin != end) {
    // Locked pages are refused, and an emulator may ignore the advice.
    *at_address<volatile uint8_t>(begin) = 1;
    if (system_call(SYS_madvise, begin, end - begin, long{MADV_DONTNEED}) != 0 ||
        *at_address<volatile uint8_t>(begin) != 0) {
      fill_bytes(at_address(begin), 0, end - begin);
    }
  }
  fill_bytes(block, 0, begin - address_of(block));
  fill_bytes(at_address(end), 0, address_of(block) + bytes - end);
}

// Fresh pages take their place, so a probe that is still reading there is safe. That also ends any
// protection, which a program need not undo in a block that would have been unmapped.
void release_pages(void* block) {
  const size_t usable = malloc_usable_size(block);
  if (usable >= (heap_was_remapped() ? sometimes_mapped_bytes : always_mapped_bytes)) {
    const auto [begin, end] = whole_pages_of(block, usable);
    const PageChange change;
    change.forget_owner(begin, end - begin);
    enter_kernel(SYS_mmap, {static_cast<long>(begin), static_cast<long>(end - begin),
                            PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1});
  }
}

} // namespace tacit::runtime
