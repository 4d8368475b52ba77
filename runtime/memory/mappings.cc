#include "runtime/memory/mappings.h"

#include "runtime/memory/heap.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <span>

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/single_threaded.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's names
extern "C" void* __curbrk;
extern "C" void* __sbrk(intptr_t) noexcept;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {
namespace {

struct Span {
  uintptr_t begin;
  uintptr_t end;
};

std::atomic<bool> is_watching_mappings = false;
constinit uintptr_t break_start = 0;

PageOwner find_owner(uintptr_t address) {
  if (break_start <= address && address < address_of(__curbrk)) {
    return PageOwner::program_break;
  }
  dl_find_object image;
  return _dl_find_object(at_address(address), &image) == 0 ? PageOwner::image : PageOwner::none;
}

/// Takes /proc/self/maps a character at a time. A line is `begin-end rights offset device inode`
/// and a name, which anonymous memory lacks or has in brackets.
class MapsReader {
public:
  explicit MapsReader(bool adopts) : adopts_(adopts) {}

  void take(char c) {
    if (c == '\n') {
      end_line();
      *this = MapsReader(adopts_);
    } else if (field_ == name_field) {
      if ((c != ' ' || name_size_ > 0) && name_size_ < name_start) {
        name_[name_size_++] = c;
      }
    } else if (c == ' ' || (c == '-' && field_ == 0)) {
      ++field_;
    } else if (field_ < bounds_.size()) {
      bounds_[field_] =
          16 * bounds_[field_] + static_cast<uintptr_t>(c - (c > '9' ? 'a' - 10 : '0'));
    }
  }

private:
  static constexpr size_t name_field = 6;
  using Name = std::array<char, sizeof(uint64_t)>;
  static constexpr size_t name_start = sizeof "[anon:" - 1;

  [[nodiscard]] bool is_named(Name name) const {
    return __builtin_bit_cast(uint64_t, name) == __builtin_bit_cast(uint64_t, name_);
  }

  void end_line() const {
    const auto [begin, end] = bounds_;
    if (is_named({"[heap]"})) {
      break_start = std::min(break_start, begin);
    } else if (is_named({"[stack"}) || (adopts_ && (is_named({""}) || is_named({"[anon:"})))) {
      set_page_owner(begin, end - begin, PageOwner::older_mapping);
    }
  }

  bool adopts_;
  size_t field_ = 0;
  std::array<uintptr_t, 2> bounds_{};
  Name name_{};
  size_t name_size_ = 0; ///< only its start is kept
};

// The C library unmaps two things unheard, which look like any other anonymous memory: the stacks
// and arenas of threads, and blocks that are freed where heap.cc does not see it.
void adopt_older_mappings() {
  MapsReader reader(__libc_single_threaded != 0 && (is_heap_tracked() || mallinfo2().hblks == 0));
  const long file =
      system_call(SYS_openat, long{AT_FDCWD}, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
  std::array<char, page_bytes> text;
  for (long size = 0; (size = system_call(SYS_read, file, text.data(), text.size())) > 0;) {
    for (const char c : std::span(text.data(), static_cast<size_t>(size))) {
      reader.take(c);
    }
  }
  system_call(SYS_close, file);
}

std::atomic<bool> shares_stacks = false;
pthread_key_t stack_key;
[[gnu::tls_model("initial-exec")]] constinit thread_local Span own_stack{};
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_ending = false;
/// Around every stack that was ever shared.
std::atomic<uintptr_t> lowest_stack = UINTPTR_MAX;
std::atomic<uintptr_t> highest_stack = 0;

void replace_owner(Span span, PageOwner former, PageOwner owner) {
  if (span.begin < span.end) {
    replace_page_owner(span.begin, span.end - span.begin, former, owner);
  }
}

void withdraw_own_stack(void* /*value*/) {
  is_ending = true;
  replace_owner(own_stack, PageOwner::stack, PageOwner::none);
}

/// No other thread lives on in the child of a fork.
void withdraw_other_stacks() {
  if (__libc_single_threaded == 0) {
    replace_owner({lowest_stack, highest_stack}, PageOwner::stack, PageOwner::none);
    replace_owner(is_ending ? Span{} : own_stack, PageOwner::none, PageOwner::stack);
  }
}

} // namespace

void watch_mappings() {
  break_start = address_of(__sbrk(0));
  if (start_remembering_pages(find_owner)) {
    is_watching_mappings = true;
    adopt_older_mappings();
    shares_stacks = pthread_key_create(&stack_key, withdraw_own_stack) == 0 &&
                    pthread_atfork(nullptr, nullptr, withdraw_other_stacks) == 0;
  }
}

void share_own_stack(uintptr_t begin, uintptr_t end) {
  if (!shares_stacks || is_ending ||
      (own_stack.end == 0 && pthread_setspecific(stack_key, &own_stack) != 0)) {
    return;
  }
  own_stack = {own_stack.end == 0 ? begin : std::min(own_stack.begin, begin),
               std::max(own_stack.end, end)};
  for (uintptr_t low = lowest_stack;
       begin < low && !lowest_stack.compare_exchange_weak(low, begin);) {
  }
  for (uintptr_t high = highest_stack;
       end > high && !highest_stack.compare_exchange_weak(high, end);) {
  }
  replace_owner({begin, end}, PageOwner::none, PageOwner::stack);
}

// The zeroed data of an image is anonymous memory, which may have been adopted.
void forget_images() {
  const auto forget = [](dl_phdr_info* image, size_t /*size*/, void* /*data*/) {
    Span whole{UINTPTR_MAX, 0};
    for (const ElfW(Phdr) & header : std::span(image->dlpi_phdr, image->dlpi_phnum)) {
      if (const uintptr_t begin = image->dlpi_addr + header.p_vaddr; header.p_type == PT_LOAD) {
        whole = {std::min(whole.begin, begin), std::max(whole.end, begin + header.p_memsz)};
      }
    }
    replace_owner(whole, PageOwner::older_mapping, PageOwner::none);
    replace_owner(whole, PageOwner::image, PageOwner::none);
    return 0;
  };
  if (is_watching_mappings) {
    dl_iterate_phdr(forget, nullptr);
  }
}

void forget_break(const PageChange& change, uintptr_t lowest) {
  const uintptr_t begin = std::max(lowest, break_start);
  change.forget_answers(begin, std::max(address_of(__curbrk), begin) - begin);
}

// Before each block, glibc keeps its size with a flag for a mapping of its own, and before that the
// distance to the start of such a mapping.
void forget_old_block(const void* block) {
  constexpr uint64_t is_mapped = 2;
  constexpr uint64_t flags = 7;
  const uintptr_t header = address_of(block) - 2 * sizeof(uint64_t);
  const auto [before, size] = load<std::array<uint64_t, 2>>(at_address(header));
  if ((size & is_mapped) != 0) {
    PageChange().forget_owner(header - before, before + (size & ~flags));
  }
}

} // namespace tacit::runtime
