// Gives the C library's allocations to the checked heap, once a sequence has begun.
#include "runtime/api/checked_heap.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-*): the C library's names
extern "C" {
void* __libc_memalign(size_t, size_t);
void* __libc_realloc(void*, size_t);
void __libc_free(void*);
}

using tacit::runtime::checked_heap;
using tacit::runtime::CheckedHeap;

#pragma GCC visibility push(default)
extern "C" {

void* memalign(size_t alignment, size_t bytes) noexcept {
  return checked_heap.is_started()
             ? checked_heap.allocate(bytes, alignment, CheckedHeap::Owner::library)
             : __libc_memalign(alignment, bytes);
}

void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return memalign(alignment, bytes);
}

int posix_memalign(void** result, size_t alignment, size_t bytes) noexcept {
  *result = memalign(alignment, bytes);
  return 0;
}

void* malloc(size_t bytes) noexcept {
  if (checked_heap.is_started() && !checked_heap.admits_request()) {
    errno = ENOMEM;
    return nullptr;
  }
  return memalign(alignof(std::max_align_t), bytes);
}

void* calloc(size_t count, size_t size) noexcept {
  size_t bytes = 0;
  void* block = __builtin_mul_overflow(count, size, &bytes) ? nullptr : malloc(bytes);
  return block == nullptr ? nullptr : std::memset(block, 0, bytes);
}

void free(void* block) noexcept {
  if (checked_heap.holds(block)) {
    checked_heap.release(block);
  } else if (!checked_heap.is_started()) { // the next sequence needs it again
    __libc_free(block);
  }
}

void* realloc(void* block, size_t bytes) noexcept {
  if (block != nullptr && !checked_heap.holds(block)) {
    return __libc_realloc(block, bytes);
  }
  void* moved = block != nullptr && bytes == 0 ? nullptr : malloc(bytes);
  if (const CheckedHeap::Block* old = checked_heap.find(block);
      old != nullptr && moved != nullptr) {
    std::memcpy(moved, block, std::min<size_t>(bytes, old->bytes));
  }
  if (moved != nullptr || bytes == 0) {
    free(block);
  }
  return moved;
}

size_t malloc_usable_size(void* block) noexcept {
  const CheckedHeap::Block* found = checked_heap.find(block);
  return found == nullptr ? 0 : found->bytes;
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-*)
