// The functions here are weak, like the allocator's. Each notes what the call may take away, and
// forwards it to the next definition.
#include "runtime/memory/guards.h"

#include "runtime/memory/mappings.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/pages.h"
#include "runtime/memory/ranges.h"
#include "runtime/memory/redirection.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdarg>

#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's names
extern "C" {
void* __sbrk(intptr_t) noexcept;
// Only a static executable has these.
[[gnu::weak]] int __brk(void*) noexcept;
[[gnu::weak]] int __malloc_trim(size_t) noexcept;
[[gnu::weak]] int __dlclose(void*) noexcept;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {
namespace {

/// Linux 6.13 has them, and older headers do not.
constexpr int madv_guard_install = 102;
constexpr int madv_guard_remove = 103;
constexpr long max_errno = 4095;

using namespace guards;

/// These would set too many bits in `guarded_pages`.
constinit Ranges large_guards{};
constexpr size_t large_guard_bytes = size_t{16} << 20U;
std::atomic<Care> least_care = Care::none; ///< that the guards so far need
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
  void* (*sbrk)(intptr_t) = __sbrk;
  int (*brk)(void*) = __brk;
  int (*malloc_trim)(size_t) = __malloc_trim;
  int (*dlclose)(void*) = __dlclose;
};
constinit Next next{};

// Not on first use, which may be within an allocator that dlsym would call. Only once, since the
// definitions may lead here later.
[[gnu::constructor]] void look_up_all() {
  static constinit std::atomic<bool> is_done = false;
  if (is_done.exchange(true)) {
    return;
  }
  look_up_next("mmap", next.mmap);
  look_up_next("munmap", next.munmap);
  look_up_next("mremap", next.mremap);
  look_up_next("madvise", next.madvise);
  look_up_next("mprotect", next.mprotect);
  look_up_next("pkey_mprotect", next.pkey_mprotect);
  look_up_next("syscall", next.syscall);
  look_up_next("sbrk", next.sbrk);
  look_up_next("brk", next.brk);
  look_up_next("malloc_trim", next.malloc_trim);
  look_up_next("dlclose", next.dlclose);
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

void raise_care(Care needed) {
  for (Care now = least_care; now < needed && !least_care.compare_exchange_weak(now, needed);) {
  }
  for (Care now = care; now < least_care && !care.compare_exchange_weak(now, least_care);) {
  }
}

void add_guard(uintptr_t begin, size_t bytes) {
  const uintptr_t end = __builtin_align_up(begin + bytes, system_page_bytes());
  raise_care(bytes < large_guard_bytes ? Care::guarded_pages : Care::full);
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

// Most such calls are about mappings of the program's own, which are never read directly.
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

/// Forgets what the call may make untrue of its pages.
void forget_pages(const PageChange& change, long number, const Arguments& arguments) {
  const auto begin = static_cast<uintptr_t>(arguments[0]);
  const auto bytes = static_cast<size_t>(arguments[1]);
  const auto advice = static_cast<int>(arguments[2]);
  if (number == SYS_mprotect ||
      (number == SYS_madvise && (advice == madv_guard_install || advice == madv_guard_remove))) {
    change.forget_answers(begin, bytes);
  } else if (loss_from(number, arguments) == Loss::reading ||
             (number == SYS_mmap && (arguments[3] & MAP_FIXED) != 0)) {
    change.forget_owner(begin, bytes);
  }
  if (number == SYS_mremap && (arguments[3] & MREMAP_FIXED) != 0) {
    change.forget_owner(static_cast<uintptr_t>(arguments[4]), static_cast<size_t>(arguments[2]));
  }
}

/// After the call has succeeded. The pages that it was passed belonged to `former`.
void own_pages(long number, const Arguments& arguments, long result, PageOwner former) {
  const auto begin = static_cast<uintptr_t>(arguments[0]);
  const auto bytes = static_cast<size_t>(arguments[1]);
  const bool is_anonymous = (arguments[3] & (MAP_ANONYMOUS | MAP_HUGETLB)) == MAP_ANONYMOUS;
  if (number == SYS_mmap &&
      (is_anonymous || (arguments[3] & MAP_FIXED) != 0 || (arguments[2] & PROT_WRITE) != 0)) {
    set_page_owner(static_cast<uintptr_t>(result), bytes,
                   is_anonymous ? PageOwner::mapping : PageOwner::volatile_page);
  } else if (number == SYS_mremap) {
    set_page_owner(static_cast<uintptr_t>(result), static_cast<size_t>(arguments[2]),
                   former == PageOwner::mapping || former == PageOwner::older_mapping
                       ? former
                       : PageOwner::volatile_page);
  } else if (number == SYS_pkey_mprotect ||
             (number == SYS_madvise && static_cast<int>(arguments[2]) == MADV_DONTFORK)) {
    set_page_owner(begin, bytes, PageOwner::volatile_page);
  }
}

/// `call` makes the system call of that number.
template <typename Call>
long watch_call(long number, const Arguments& arguments, Call call) {
  note_call(number, arguments);
  const PageChange change;
  const PageOwner former = owner_of_page(static_cast<uintptr_t>(arguments[0]));
  forget_pages(change, number, arguments);
  const long result = call();
  if (result != -1) {
    own_pages(number, arguments, result, former);
  }
  return result;
}

template <typename Function, typename... Values>
auto forward(long number, Function* function, Values... values) {
  // NOLINTBEGIN(google-readability-casting,performance-no-int-to-ptr): numbers and pointers alike
  const Arguments words{(long)values...};
  return (decltype(function(values...)))watch_call(number, words, [&] {
    return function != nullptr
               ? (long)function(values...)
               : own_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  });
  // NOLINTEND(google-readability-casting,performance-no-int-to-ptr)
}

[[gnu::noinline]] long mapping_syscall(long number, long a, long b, long c, long d, long e,
                                       long f) {
  return watch_call(number, {a, b, c, d, e, f},
                    [&] { return next.syscall(number, a, b, c, d, e, f); });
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
  if (tacit::base::is_among<long>(number, {SYS_mmap, SYS_munmap, SYS_mremap, SYS_madvise,
                                           SYS_mprotect, SYS_pkey_mprotect})) {
    [[clang::musttail]] return mapping_syscall(number, a, b, c, d, e, f);
  }
  if (number == SYS_userfaultfd) { // the program may then handle the faults of any page
    stop_remembering_pages();
  }
  [[clang::musttail]] return next.syscall(number, a, b, c, d, e, f);
}

void* tacit_sbrk(intptr_t bytes) noexcept {
  const PageChange change;
  if (bytes < 0) {
    forget_break(change, address_of(__sbrk(0)) + static_cast<uintptr_t>(bytes));
  }
  return next.sbrk(bytes);
}

int tacit_brk(void* end) noexcept {
  const PageChange change;
  forget_break(change, address_of(end));
  if (next.brk != nullptr) {
    return next.brk(end);
  }
  const auto bytes = static_cast<intptr_t>(address_of(end) - address_of(__sbrk(0)));
  return address_of(__sbrk(bytes)) == UINTPTR_MAX ? -1 : 0;
}

int tacit_malloc_trim(size_t kept_bytes) noexcept {
  look_up_all();
  const PageChange change;
  forget_break(change, 0);
  return next.malloc_trim(kept_bytes);
}

int tacit_dlclose(void* library) noexcept {
  look_up_all();
  const PageChange change;
  forget_images();
  return next.dlclose(library);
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
TACIT_REPLACES(sbrk) void* sbrk(intptr_t) noexcept;
TACIT_REPLACES(brk) int brk(void*) noexcept;
TACIT_REPLACES(malloc_trim) int malloc_trim(size_t) noexcept;
TACIT_REPLACES(dlclose) int dlclose(void*) noexcept;
// NOLINTEND(readability-redundant-declaration,readability-named-parameter)

} // extern "C"

namespace tacit::runtime {

namespace {

/// Whether calls to that name come here, or can be redirected to do so.
template <typename Used, typename Function>
bool is_heard(const char* name, Used* used, Function* next_one,
              std::type_identity_t<Function>* own) {
  // Volatile, so that the compiler does not assume which definition won.
  const volatile auto winner = reinterpret_cast<uintptr_t>(used);
  const uintptr_t definition = definition_behind(name, winner);
  return definition == reinterpret_cast<uintptr_t>(own) ||
         definition == reinterpret_cast<uintptr_t>(next_one);
}

bool hears_every_change() {
  return is_heard("mmap", mmap, next.mmap, tacit_mmap) &&
         is_heard("munmap", munmap, next.munmap, tacit_munmap) &&
         is_heard("mremap", mremap, next.mremap, tacit_mremap) &&
         is_heard("madvise", madvise, next.madvise, tacit_madvise) &&
         is_heard("syscall", syscall, next.syscall, tacit_syscall) &&
         is_heard("sbrk", sbrk, next.sbrk, tacit_sbrk) &&
         is_heard("dlclose", dlclose, next.dlclose, tacit_dlclose);
}

} // namespace

bool watch_guards() {
  static constinit Redirector redirector(Reach::later_libraries);
  static constinit bool is_seen = false;
  static constinit bool is_hidden = false;
  bool hears_all = false;
  if (!is_watching.exchange(true)) {
    look_up_all();
    is_seen = is_heard("mprotect", mprotect, next.mprotect, tacit_mprotect);
    is_hidden = is_seen && libraries_use("mprotect", next.mprotect);
    hears_all = is_seen && hears_every_change();
  }
  if (is_hidden) {
    redirector.redirect_calls(std::array{
        redirection("mmap", next.mmap, tacit_mmap), redirection("mmap64", next.mmap, tacit_mmap),
        redirection("munmap", next.munmap, tacit_munmap),
        redirection("mremap", next.mremap, tacit_mremap),
        redirection("madvise", next.madvise, tacit_madvise),
        redirection("mprotect", next.mprotect, tacit_mprotect),
        redirection("pkey_mprotect", next.pkey_mprotect, tacit_pkey_mprotect),
        redirection("syscall", next.syscall, tacit_syscall),
        redirection("sbrk", next.sbrk, tacit_sbrk), redirection("brk", next.brk, tacit_brk),
        redirection("malloc_trim", next.malloc_trim, tacit_malloc_trim),
        redirection("dlclose", next.dlclose, tacit_dlclose)});
  }
  if (hears_all) {
    watch_mappings();
  }
  return is_seen;
}

void rely_on_guards() {
  care = least_care.load();
  raise_care(Care::none);
}

bool may_be_guarded(uintptr_t begin, size_t bytes) {
  return least_care.load(std::memory_order_relaxed) != Care::none &&
         (large_guards.find(begin, bytes) != nullptr ||
          any_word(begin, bytes, [](const std::atomic<uint64_t>& word, uint64_t mask) {
            return (word.load(std::memory_order_relaxed) & mask) != 0;
          }));
}

bool heap_was_remapped() {
  return is_heap_remapped.load(std::memory_order_relaxed);
}

} // namespace tacit::runtime
