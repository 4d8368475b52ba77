// The allocation functions here are weak, so those of the program or of a sanitizer replace them.
// They forward to whichever allocator comes next, and do nothing more unless recording.
#include "runtime/heap.h"

#include "runtime/memory.h"
#include "runtime/shadow.h"
#include "runtime/system.h"

#include <algorithm>
#include <atomic>

#include <dlfcn.h>
#include <malloc.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): other libraries' names
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t),
                                                            void (*)(const volatile void*));
// Weak, so that a static executable links without it.
[[gnu::weak]] void* dlsym(void*, const char*) noexcept; // NOLINT(readability-redundant-declaration)
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {
namespace {

/// Painting more would commit memory that the program may never touch.
constexpr size_t max_painted_bytes = size_t{1} << 20U;

std::atomic<bool> tracking = false;
std::atomic<uint16_t> allocations = 0;

/// The definition that the program would have used without this file.
template <typename Function>
class Next {
public:
  constexpr Next(const char* name, Function* fallback) : name_(name), fallback_(fallback) {}

  Function* get() {
    Function* function = found_.load(std::memory_order_relaxed);
    if (function == nullptr) {
      void* symbol = &dlsym != nullptr ? dlsym(RTLD_NEXT, name_) : nullptr;
      function = symbol != nullptr ? reinterpret_cast<Function*>(symbol) : fallback_;
      found_.store(function, std::memory_order_relaxed);
    }
    return function;
  }

private:
  const char* name_;
  Function* fallback_;
  std::atomic<Function*> found_ = nullptr;
};

int plain_posix_memalign(void** result, size_t alignment, size_t bytes) {
  *result = __libc_memalign(alignment, bytes);
  return *result == nullptr ? ENOMEM : 0;
}

constinit Next next_malloc("malloc", __libc_malloc);
constinit Next next_calloc("calloc", __libc_calloc);
constinit Next next_realloc("realloc", __libc_realloc);
constinit Next next_free("free", __libc_free);
constinit Next next_memalign("memalign", __libc_memalign);
constinit Next next_aligned_alloc("aligned_alloc", __libc_memalign);
constinit Next next_posix_memalign("posix_memalign", plain_posix_memalign);
constinit Next<void*(size_t)> next_valloc("valloc", [](size_t bytes) {
  return __libc_memalign(page_bytes, bytes);
});

void note_block(const volatile void* block, size_t bytes) {
  // Threads may lose a count here. The number only tells uses of one address apart.
  const auto number = static_cast<uint16_t>(allocations.load(std::memory_order_relaxed) + 1);
  allocations.store(number, std::memory_order_relaxed);
  mark_block(reinterpret_cast<uintptr_t>(block), bytes, Region::heap, number);
}

void note_free(const volatile void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const Block block = find_block(address);
  if (block.region == Region::heap && block.remaining >= 0) {
    mark_block(address, static_cast<size_t>(block.remaining), Region::freed, block.allocation);
  }
}

/// The first `written` bytes hold values already.
void* allocated(void* block, size_t bytes, size_t written = 0) {
  if (block != nullptr && tracking.load(std::memory_order_relaxed)) {
    // The slack after the block is painted too, because realloc can make it part of the block.
    const size_t usable = malloc_usable_size(block);
    if (written < usable && usable <= max_painted_bytes) {
      fill_bytes(static_cast<uint8_t*>(block) + written, abi::paint, usable - written);
    }
    note_block(block, bytes);
  }
  return block;
}

} // namespace
} // namespace tacit::runtime

using namespace tacit::runtime; // NOLINT(google-build-using-namespace): for the C functions below

extern "C" {

void* tacit_malloc(size_t bytes) noexcept {
  return allocated(next_malloc.get()(bytes), bytes);
}

void tacit_free(void* block) noexcept {
  if (tracking.load(std::memory_order_relaxed)) {
    note_free(block);
  }
  next_free.get()(block);
}

void* tacit_realloc(void* old, size_t bytes) noexcept {
  if (!tracking.load(std::memory_order_relaxed)) {
    return next_realloc.get()(old, bytes);
  }
  const Block before = find_block(address_of(old));
  // The program may have written all that malloc_usable_size allows, so that is not painted over.
  const size_t usable = old == nullptr ? 0 : malloc_usable_size(old);
  note_free(old);
  void* block = next_realloc.get()(old, bytes);
  if (block == nullptr && bytes != 0 && before.region == Region::heap) {
    mark_block(address_of(old), static_cast<size_t>(before.remaining), Region::heap,
               before.allocation);
  }
  return allocated(block, bytes, usable);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
#pragma GCC visibility push(default)
[[gnu::weak, gnu::alias("tacit_malloc")]] void* malloc(size_t) noexcept;
[[gnu::weak, gnu::alias("tacit_free")]] void free(void*) noexcept;
[[gnu::weak, gnu::alias("tacit_realloc")]] void* realloc(void*, size_t) noexcept;

[[gnu::weak]] void* calloc(size_t count, size_t bytes) noexcept {
  return allocated(next_calloc.get()(count, bytes), count * bytes, count * bytes);
}

[[gnu::weak]] void* memalign(size_t alignment, size_t bytes) noexcept {
  return allocated(next_memalign.get()(alignment, bytes), bytes);
}

[[gnu::weak]] void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return allocated(next_aligned_alloc.get()(alignment, bytes), bytes);
}

[[gnu::weak]] void* valloc(size_t bytes) noexcept {
  return allocated(next_valloc.get()(bytes), bytes);
}

[[gnu::weak]] int posix_memalign(void** result, size_t alignment, size_t bytes) noexcept {
  const int error = next_posix_memalign.get()(result, alignment, bytes);
  if (error == 0) {
    allocated(*result, bytes);
  }
  return error;
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)

} // extern "C"

void tacit::runtime::start_tracking_heap() {
  // Through volatile pointers, so that the compiler does not assume which definitions won.
  void* (*volatile used_malloc)(size_t) = malloc;
  void* (*volatile used_realloc)(void*, size_t) = realloc;
  void (*volatile used_free)(void*) = free;
  if (used_malloc == tacit_malloc && used_realloc == tacit_realloc && used_free == tacit_free &&
      next_malloc.get() == __libc_malloc) {
    // The heap must never shrink: another thread may free a block while a probe is reading it.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_ARENA_MAX, 1);
    tracking.store(true);
  } else if (&__sanitizer_install_malloc_and_free_hooks != nullptr) {
    __sanitizer_install_malloc_and_free_hooks(note_block, note_free);
  }
}
