// The functions here are weak, like the allocator's. Each notes what the call may take away, and
// forwards it to the next definition.
#include "runtime/memory/guards.h"

#include "runtime/memory/memory.h"
#include "runtime/memory/ranges.h"
#include "runtime/memory/redirection.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdarg>

#include <sys/mman.h>
#include <sys/syscall.h>

namespace tacit::runtime {
namespace {

/// Linux 6.13 has it, and older headers do not.
constexpr int madv_guard_install = 102;
constexpr long max_errno = 4095;

/// A bit for each page, which it shares with those that lie a multiple of 32 GiB away.
constinit std::array<std::atomic<uint64_t>, size_t{1} << 17U> guarded_pages{};
constexpr size_t word_bits = 64;
/// These would set too many bits.
constinit Ranges large_guards{};
constexpr size_t large_guard_bytes = size_t{16} << 20U;
std::atomic<bool> has_any_guard = false;
std::atomic<bool> is_watching = false;
std::atomic<bool> is_heap_remapped = false;

/// A system call's arguments. Those that matter here all begin with an address and a size.
using Arguments = SystemArguments;

/// In a static executable there is no other `syscall` to forward to.
long own_syscall(long number, long a, long b, long c, long d, long e, long f) {
  const long result = enter_kernel(number, {a, b, c, d, e, f});
  if (result < 0 && result >= -max_errno) {
    errno = static_cast<int>(-result);
    return -1;
  }
  return result;
}

/// The definitions that the program would have used without this file, once they are known.
struct Next {
  void* (*mmap)(void*, size_t, int, int, int, off_t);
  int (*munmap)(void*, size_t);
  void* (*mremap)(void*, size_t, size_t, int, ...);
  int (*madvise)(void*, size_t, int);
  int (*mprotect)(void*, size_t, int);
  int (*pkey_mprotect)(void*, size_t, int, int);
  long (*syscall)(long, long, long, long, long, long, long) = own_syscall;
};
constinit Next next{};

// Not on first use, which may be within an allocator that dlsym would call.
[[gnu::constructor]] void look_up_all() {
  look_up_next("mmap", next.mmap);
  look_up_next("munmap", next.munmap);
  look_up_next("mremap", next.mremap);
  look_up_next("madvise", next.madvise);
  look_up_next("mprotect", next.mprotect);
  look_up_next("pkey_mprotect", next.pkey_mprotect);
  look_up_next("syscall", next.syscall);
}

/// Calls `visit` with each word that has bits for those bytes, and their mask, until it is true.
template <typename Visit>
bool any_word(uintptr_t begin, size_t bytes, Visit visit) {
  const uintptr_t first = begin / page_bytes;
  const uintptr_t last =
      std::min((begin + bytes - 1) / page_bytes, first + guarded_pages.size() * word_bits);
  for (uintptr_t page = first; bytes != 0 && page <= last; page = (page | (word_bits - 1)) + 1) {
    const uintptr_t upto = std::min(last, page | (word_bits - 1));
    if (visit(guarded_pages[page / word_bits % guarded_pages.size()],
              UINT64_MAX >> (word_bits - 1 - (upto - page)) << page % word_bits)) {
      return true;
    }
  }
  return false;
}

void add_guard(uintptr_t begin, size_t bytes) {
  const uintptr_t end = __builtin_align_up(begin + bytes, system_page_bytes());
  has_any_guard = true;
  memory_is_plain = false;
  const auto holds_it = [&](const Range& guard) {
    return guard.begin <= begin && end <= guard.end;
  };
  if (bytes < large_guard_bytes ||
      (std::ranges::none_of(large_guards.all(), holds_it) && !large_guards.add(begin, end, 0))) {
    any_word(begin, end - begin, [](std::atomic<uint64_t>& word, uint64_t mask) {
      word |= mask;
      return false;
    });
  }
}

enum class Loss : uint8_t { nothing, writing, reading };

Loss loss_from(long number, const Arguments& arguments) {
  const long protection = arguments[2];
  const Loss by_protection = (protection & PROT_READ) == 0    ? Loss::reading
                             : (protection & PROT_WRITE) == 0 ? Loss::writing
                                                              : Loss::nothing;
  switch (number) {
  case SYS_mprotect:
    return by_protection;
  case SYS_mmap: // a file's pages end where the file does
    if ((arguments[3] & MAP_FIXED) == 0) {
      return Loss::nothing;
    }
    return (arguments[3] & MAP_ANONYMOUS) == 0 ? Loss::reading : by_protection;
  case SYS_madvise: {
    const auto advice = static_cast<int>(arguments[2]);
    return advice == MADV_DONTFORK || advice == madv_guard_install ? Loss::reading : Loss::nothing;
  }
  case SYS_munmap:
  case SYS_mremap:
  case SYS_pkey_mprotect:
    return Loss::reading;
  default:
    return Loss::nothing;
  }
}

// Most such calls are about mappings of the program's own, which only the kernel reads anyway.
void note_call(long number, const Arguments& arguments) {
  const Loss loss =
      is_watching.load(std::memory_order_relaxed) ? loss_from(number, arguments) : Loss::nothing;
  const auto begin = static_cast<uintptr_t>(arguments[0]);
  const auto bytes = static_cast<size_t>(arguments[1]);
  if (loss == Loss::nothing || !may_be_read_directly(begin, bytes)) {
    return;
  }
  if (find_block(begin).region == Region::heap) {
    is_heap_remapped = true;
  }
  if (loss == Loss::reading) {
    add_guard(begin, bytes);
  }
}

template <typename Function, typename... Values>
auto forward(long number, Function* function, Values... values) {
  // NOLINTBEGIN(google-readability-casting,performance-no-int-to-ptr): numbers and pointers alike
  const Arguments words{(long)values...};
  note_call(number, words);
  return function != nullptr
             ? function(values...)
             : (decltype(function(values...)))own_syscall(number, words[0], words[1], words[2],
                                                          words[3], words[4], words[5]);
  // NOLINTEND(google-readability-casting,performance-no-int-to-ptr)
}

} // namespace
} // namespace tacit::runtime

using namespace tacit::runtime; // NOLINT(google-build-using-namespace): for the C functions below

extern "C" {

void* tacit_mmap(void* begin, size_t bytes, int protection, int flags, int file,
                 off_t offset) noexcept {
  return forward(SYS_mmap, next.mmap, begin, bytes, protection, flags, file, offset);
}

int tacit_munmap(void* begin, size_t bytes) noexcept {
  return forward(SYS_munmap, next.munmap, begin, bytes);
}

void* tacit_mremap(void* begin, size_t bytes, size_t new_bytes, int flags, ...) noexcept {
  std::va_list rest;
  va_start(rest, flags);
  void* target = (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP)) != 0 ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  return forward(SYS_mremap, next.mremap, begin, bytes, new_bytes, flags, target);
}

int tacit_madvise(void* begin, size_t bytes, int advice) noexcept {
  return forward(SYS_madvise, next.madvise, begin, bytes, advice);
}

int tacit_mprotect(void* begin, size_t bytes, int protection) noexcept {
  // Wherever it is: it may be on another thread's stack, or be set before the runtime starts.
  if ((protection & PROT_READ) == 0) {
    add_guard(address_of(begin), bytes);
  }
  return forward(SYS_mprotect, next.mprotect, begin, bytes, protection);
}

int tacit_pkey_mprotect(void* begin, size_t bytes, int protection, int key) noexcept {
  return forward(SYS_pkey_mprotect, next.pkey_mprotect, begin, bytes, protection, key);
}

// It leaves no frame behind, since the call may return on another stack.
long tacit_syscall(long number, long a, long b, long c, long d, long e, long f) {
  note_call(number, {a, b, c, d, e, f});
  [[clang::musttail]] return next.syscall(number, a, b, c, d, e, f);
}

// NOLINTBEGIN(readability-redundant-declaration,readability-named-parameter)
#define TACIT_REPLACES(name) [[gnu::weak, gnu::alias("tacit_" #name), gnu::visibility("default")]]
TACIT_REPLACES(mmap) void* mmap(void*, size_t, int, int, int, off_t) noexcept;
TACIT_REPLACES(mmap) void* mmap64(void*, size_t, int, int, int, off64_t) noexcept;
TACIT_REPLACES(munmap) int munmap(void*, size_t) noexcept;
TACIT_REPLACES(mremap) void* mremap(void*, size_t, size_t, int, ...) noexcept;
TACIT_REPLACES(madvise) int madvise(void*, size_t, int) noexcept;
TACIT_REPLACES(mprotect) int mprotect(void*, size_t, int) noexcept;
TACIT_REPLACES(pkey_mprotect) int pkey_mprotect(void*, size_t, int, int) noexcept;
TACIT_REPLACES(syscall) long syscall(long, ...) noexcept;
// NOLINTEND(readability-redundant-declaration,readability-named-parameter)

} // extern "C"

namespace tacit::runtime {

bool watch_guards() {
  static constinit Redirector redirector;
  // Through a volatile pointer, so that the compiler does not assume which definition won.
  int (*volatile used_mprotect)(void*, size_t, int) = mprotect;
  static constinit bool is_hidden = false;
  if (!is_watching.exchange(true) && used_mprotect == tacit_mprotect) {
    look_up_all();
    is_hidden = libraries_use("mprotect", next.mprotect);
  }
  if (is_hidden) {
    redirector.redirect_calls(std::array{
        redirection("mmap", next.mmap, tacit_mmap), redirection("mmap64", next.mmap, tacit_mmap),
        redirection("munmap", next.munmap, tacit_munmap),
        redirection("mremap", next.mremap, tacit_mremap),
        redirection("madvise", next.madvise, tacit_madvise),
        redirection("mprotect", next.mprotect, tacit_mprotect),
        redirection("pkey_mprotect", next.pkey_mprotect, tacit_pkey_mprotect),
        redirection("syscall", next.syscall, tacit_syscall)});
  }
  return used_mprotect == tacit_mprotect;
}

bool has_guards() {
  return has_any_guard;
}

bool may_be_guarded(uintptr_t begin, size_t bytes) {
  return has_any_guard.load(std::memory_order_relaxed) &&
         (large_guards.find(begin, bytes) != nullptr ||
          any_word(begin, bytes, [](const std::atomic<uint64_t>& word, uint64_t mask) {
            return (word.load(std::memory_order_relaxed) & mask) != 0;
          }));
}

bool heap_was_remapped() {
  return is_heap_remapped.load(std::memory_order_relaxed);
}

} // namespace tacit::runtime
