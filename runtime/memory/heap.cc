// The allocation functions here are weak, so those of the program or of a sanitizer replace them.
// They forward to whichever allocator comes next, and do nothing more unless recording.
#include "runtime/memory/heap.h"

#include "runtime/memory/large_blocks.h"
#include "runtime/memory/limits.h"
#include "runtime/memory/mappings.h"
#include "runtime/memory/redirection.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"

#include <array>
#include <atomic>
#include <optional>

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): other libraries' names
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t),
                                                            void (*)(const volatile void*));
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {
namespace {

std::atomic<bool> tracking = false;
std::atomic<uint16_t> allocations = 0;

int plain_posix_memalign(void** result, size_t alignment, size_t bytes) {
  *result = __libc_memalign(alignment, bytes);
  return *result == nullptr ? ENOMEM : 0;
}

/// The definitions that the program would have used without this file.
struct Allocator {
  void* (*malloc)(size_t) = __libc_malloc;
  void* (*calloc)(size_t, size_t) = __libc_calloc;
  void* (*realloc)(void*, size_t) = __libc_realloc;
  void (*free)(void*) = __libc_free;
  void* (*memalign)(size_t, size_t) = __libc_memalign;
  void* (*aligned_alloc)(size_t, size_t) = __libc_memalign;
  int (*posix_memalign)(void**, size_t, size_t) = plain_posix_memalign;
  void* (*valloc)(size_t) = [](size_t bytes) {
    return __libc_memalign(system_page_bytes(), bytes);
  };
};

constinit Allocator next_allocator;
std::atomic<bool> is_looked_up = false;

// All are looked up at the first allocation, before there can be a second thread or an error for
// dlerror() to report. A later dlsym would clear such an error, and call free to do so.
[[gnu::cold]] void look_up_allocator() {
  is_looked_up = true;
  look_up_next("free", next_allocator.free);
  look_up_next("malloc", next_allocator.malloc);
  look_up_next("calloc", next_allocator.calloc);
  look_up_next("realloc", next_allocator.realloc);
  look_up_next("memalign", next_allocator.memalign);
  look_up_next("aligned_alloc", next_allocator.aligned_alloc);
  look_up_next("posix_memalign", next_allocator.posix_memalign);
  look_up_next("valloc", next_allocator.valloc);
}

const Allocator& next() {
  if (!is_looked_up.load(std::memory_order_relaxed)) {
    look_up_allocator();
  }
  return next_allocator;
}

void tell_of_block(uintptr_t address, size_t bytes) {
  if (heap_listener.allocated != nullptr) {
    heap_listener.allocated(address, bytes);
  }
}

void tell_of_release(uintptr_t address) {
  if (heap_listener.released != nullptr && address != 0) {
    heap_listener.released(address);
  }
}

void tell_of_free(uintptr_t address, Block block) {
  if (free_listener != nullptr && block.region == Region::heap && block.remaining >= 0) {
    free_listener(address, static_cast<size_t>(block.remaining), block.allocation);
  }
}

void mark_live(uintptr_t address, size_t bytes, uint16_t number) {
  tell_of_block(address, bytes);
  mark_block(address, bytes, Region::heap, number);
  if (bytes > small_block_bytes) {
    count_allocated(bytes);
  }
}

uint16_t next_number() {
  // Threads may lose a count here. The number only tells uses of one address apart.
  const uint16_t last = allocations.load(std::memory_order_relaxed);
  const auto number = static_cast<uint16_t>(last + 1 == abi::freed_allocation ? 1 : last + 1);
  allocations.store(number, std::memory_order_relaxed);
  return number;
}

void note_block(const volatile void* block, size_t bytes) {
  mark_live(reinterpret_cast<uintptr_t>(block), bytes, next_number());
}

/// Returns the block's size, if that is known. A realloc that fails gives the block back.
std::optional<size_t> note_free(const volatile void* pointer, bool may_come_back = false) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  tell_of_release(address);
  const Block block = find_block(address);
  if (block.region != Region::heap || block.remaining < 0) {
    return std::nullopt;
  }
  const auto bytes = static_cast<size_t>(block.remaining);
  mark_block(address, bytes, Region::freed, block.allocation);
  if (!may_come_back) {
    tell_of_free(address, block);
  }
  if (bytes > small_block_bytes) {
    count_freed(bytes);
  }
  return bytes;
}

/// The first `written` bytes hold values already.
void* allocated(void* block, size_t bytes, size_t written = 0) {
  if (block != nullptr && tracking.load(std::memory_order_relaxed)) {
    // The slack after the block is painted too, because realloc can make it part of the block.
    const size_t usable = malloc_usable_size(block);
    if (usable > small_block_bytes) {
      paint_block(block, written, usable);
    } else if (written < usable) {
      fill_bytes(static_cast<uint8_t*>(block) + written, abi::paint, usable - written);
    }
    note_block(block, bytes);
  } else if (block == nullptr && bytes != 0) {
    note_failed_allocation();
  }
  return block;
}

/// As realloc, in time for what is added, unless the block moves. `old` is large, and known.
void* grow(void* old, Block before, size_t usable, size_t bytes) {
  const uintptr_t address = address_of(old);
  const auto size = static_cast<size_t>(before.remaining);
  mark_growing_block(address, is_growing_block(address) ? size : 0, size, Region::freed, 0);
  tell_of_release(address);
  void* block = next().realloc(old, bytes);
  tell_of_block(block == nullptr ? address : address_of(block), block == nullptr ? size : bytes);
  if (block == nullptr) {
    mark_growing_block(address, size, size, Region::heap, before.allocation);
    note_failed_allocation();
    return nullptr;
  }
  count_freed(size);
  tell_of_free(address, before);
  paint_block(block, usable, malloc_usable_size(block));
  count_allocated(bytes);
  mark_growing_block(address_of(block), block == old ? size : 0, bytes, Region::heap,
                     next_number());
  return block;
}

} // namespace
} // namespace tacit::runtime

using namespace tacit::runtime; // NOLINT(google-build-using-namespace): for the C functions below

extern "C" {

void* tacit_malloc(size_t bytes) noexcept {
  return allocated(next().malloc(bytes), bytes);
}

void tacit_free(void* block) noexcept {
  if (tracking.load(std::memory_order_relaxed) && block != nullptr &&
      note_free(block).value_or(SIZE_MAX) > small_block_bytes) {
    release_pages(block);
    forget_old_block(block);
  }
  next().free(block);
}

void* tacit_realloc(void* old, size_t bytes) noexcept {
  if (!tracking.load(std::memory_order_relaxed)) {
    return next().realloc(old, bytes);
  }
  if (old != nullptr) {
    forget_old_block(old);
  }
  const Block before = find_block(address_of(old));
  // The program may have written all that malloc_usable_size allows, so that is not painted over.
  const size_t usable = old == nullptr ? 0 : malloc_usable_size(old);
  if (before.region == Region::heap && std::cmp_greater(before.remaining, small_block_bytes) &&
      std::cmp_greater_equal(bytes, before.remaining) && bytes <= max_block_bytes) {
    return grow(old, before, usable, bytes);
  }
  const bool was_known = note_free(old, /*may_come_back=*/true).has_value();
  const uintptr_t address = address_of(old);
  void* block = next().realloc(old, bytes);
  if (block != nullptr || bytes == 0) {
    tell_of_free(address, before);
  }
  if (block == old && !was_known && usable > max_block_bytes && bytes > max_block_bytes) {
    // The start of so large a block was forgotten when it was allocated.
    const size_t forgotten = std::min(usable, bytes) / page_bytes * page_bytes - page_bytes;
    mark_block(address_of(old) + forgotten, bytes + 1 - forgotten, Region::unknown, 0);
    tell_of_block(address_of(block), bytes);
    return block;
  }
  if (block == nullptr && bytes != 0 && before.region == Region::heap) {
    mark_live(address_of(old), static_cast<size_t>(before.remaining), before.allocation);
  }
  return allocated(block, bytes, usable);
}

void* tacit_calloc(size_t count, size_t bytes) noexcept {
  size_t total = 0;
  const bool is_large =
      !__builtin_mul_overflow(count, bytes, &total) && total >= always_mapped_bytes;
  if (!is_large || !tracking.load(std::memory_order_relaxed)) {
    return allocated(next().calloc(count, bytes), total, total);
  }
  void* block = next().malloc(total);
  if (block != nullptr) {
    zero_block(block, total);
  }
  return allocated(block, total, total);
}

void* tacit_memalign(size_t alignment, size_t bytes) noexcept {
  return allocated(next().memalign(alignment, bytes), bytes);
}

void* tacit_aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return allocated(next().aligned_alloc(alignment, bytes), bytes);
}

void* tacit_valloc(size_t bytes) noexcept {
  return allocated(next().valloc(bytes), bytes);
}

int tacit_posix_memalign(void** result, size_t alignment, size_t bytes) noexcept {
  const int error = next().posix_memalign(result, alignment, bytes);
  if (error == 0) {
    allocated(*result, bytes);
  }
  return error;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
#pragma GCC visibility push(default)
[[gnu::weak, gnu::alias("tacit_malloc")]] void* malloc(size_t) noexcept;
[[gnu::weak, gnu::alias("tacit_free")]] void free(void*) noexcept;
[[gnu::weak, gnu::alias("tacit_realloc")]] void* realloc(void*, size_t) noexcept;
[[gnu::weak, gnu::alias("tacit_calloc")]] void* calloc(size_t, size_t) noexcept;
[[gnu::weak, gnu::alias("tacit_memalign")]] void* memalign(size_t, size_t) noexcept;
[[gnu::weak, gnu::alias("tacit_aligned_alloc")]] void* aligned_alloc(size_t, size_t) noexcept;
[[gnu::weak, gnu::alias("tacit_valloc")]] void* valloc(size_t) noexcept;
[[gnu::weak, gnu::alias("tacit_posix_memalign")]] int posix_memalign(void**, size_t,
                                                                     size_t) noexcept;
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)

} // extern "C"

namespace tacit::runtime {
namespace {

/// Set where libraries do not call the definitions above.
bool redirects_calls = false;
constinit Redirector redirector(Reach::later_libraries);

/// Others, such as mimalloc, define `__libc_malloc` too, and pack their blocks closer than the
/// shadow map can tell apart.
bool is_glibc_allocator() {
  const auto image_of = [](auto* function) {
    dl_find_object found;
    return _dl_find_object(reinterpret_cast<void*>(function), &found) == 0 ? found.dlfo_link_map
                                                                           : nullptr;
  };
  return image_of(__libc_malloc) == image_of(gnu_get_libc_release);
}

} // namespace

void start_tracking_heap() {
  // Through volatile pointers, so that the compiler does not assume which definitions won.
  void* (*volatile used_malloc)(size_t) = malloc;
  void* (*volatile used_realloc)(void*, size_t) = realloc;
  void (*volatile used_free)(void*) = free;
  const bool are_ours =
      used_malloc == tacit_malloc && used_realloc == tacit_realloc && used_free == tacit_free;
  const bool are_plain = leads_to("malloc", used_malloc, __libc_malloc) &&
                         leads_to("realloc", used_realloc, __libc_realloc) &&
                         leads_to("free", used_free, __libc_free);
  redirects_calls = (are_ours || are_plain) && libraries_use("malloc", __libc_malloc);
  // The C library's heap must never shrink, whoever calls it: another thread may free a block while
  // a probe is reading it.
  mallopt(M_TRIM_THRESHOLD, -1);
  mallopt(M_ARENA_MAX, 1);
  if ((are_ours || redirects_calls) && next().malloc == __libc_malloc && is_glibc_allocator()) {
    // A large block's own mapping would take its guards along, which `release_pages` now does.
    mallopt(M_MMAP_MAX, 0);
    tracking.store(true);
  } else if (&__sanitizer_install_malloc_and_free_hooks != nullptr) {
    __sanitizer_install_malloc_and_free_hooks(note_block,
                                              [](const volatile void* block) { note_free(block); });
  }
}

bool is_heap_tracked() {
  return tracking;
}

void track_heap_in_new_libraries() {
  if (redirects_calls && tracking) {
    const Allocator& own = next();
    redirector.redirect_calls(
        std::array{redirection("free", own.free, tacit_free),
                   redirection("realloc", own.realloc, tacit_realloc),
                   redirection("malloc", own.malloc, tacit_malloc),
                   redirection("calloc", own.calloc, tacit_calloc),
                   redirection("memalign", own.memalign, tacit_memalign),
                   redirection("aligned_alloc", own.aligned_alloc, tacit_aligned_alloc),
                   redirection("posix_memalign", own.posix_memalign, tacit_posix_memalign),
                   redirection("valloc", own.valloc, tacit_valloc)});
  }
}

} // namespace tacit::runtime
