#include "runtime/memory/memory.h"

#include "abi/wire.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <atomic>
#include <span>

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/uio.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's name
extern "C" [[gnu::weak]] void* __asan_region_is_poisoned(void* begin, size_t bytes);

namespace tacit::runtime {
namespace {

constexpr size_t unbounded = SIZE_MAX / 2;
/// Frames that have returned may have reached this far below the deepest one that was probed.
constexpr size_t dead_stack_margin = 16 * page_bytes;

struct Range {
  std::atomic<uintptr_t> begin;
  std::atomic<uintptr_t> end;
  std::atomic<uintptr_t> owner;
};

/// A short list that is only appended to, so readers need no lock.
class Ranges {
public:
  bool add(uintptr_t begin, uintptr_t end, uintptr_t owner) {
    const size_t index = used_.fetch_add(1);
    if (index >= ranges_.size()) {
      return false;
    }
    ranges_[index].owner = owner;
    ranges_[index].begin = begin;
    ranges_[index].end = end;
    return true;
  }

  std::span<Range> all() {
    return {ranges_.data(), std::min(used_.load(std::memory_order_relaxed), ranges_.size())};
  }

  Range* find(uintptr_t address) {
    for (Range& range : all()) {
      if (address < range.end && address >= range.begin) {
        return &range;
      }
    }
    return nullptr;
  }

private:
  std::array<Range, 128> ranges_;
  std::atomic<size_t> used_;
};

constinit Ranges segments{};
constinit Ranges guards{}; ///< pages that the program has made unreadable at some time
std::atomic<bool> too_many_guards = false;
std::atomic<bool> sees_guards = false;

bool copy_by_kernel(uint8_t* to, uintptr_t from, size_t bytes) {
  const iovec local{to, bytes};
  const iovec remote{at_address(from), bytes};
  return system_call(SYS_process_vm_readv, system_call(SYS_getpid), &local, 1L, &remote, 1L, 0L) ==
         static_cast<long>(bytes);
}

bool may_be_guarded(uintptr_t begin, size_t bytes) {
  return too_many_guards.load(std::memory_order_relaxed) ||
         std::ranges::any_of(guards.all(), [&](const Range& guard) {
           return begin < guard.end && guard.begin < begin + bytes;
         });
}

int trust_if_anchored(dl_phdr_info* image, size_t /*size*/, void* anchor) {
  const std::span headers(image->dlpi_phdr, image->dlpi_phnum);
  const auto readable = [](const ElfW(Phdr) & header) {
    return header.p_type == PT_LOAD && (header.p_flags & PF_R) != 0;
  };
  const bool anchored = std::ranges::any_of(headers, [&](const ElfW(Phdr) & header) {
    return readable(header) &&
           address_of(anchor) - (image->dlpi_addr + header.p_vaddr) < header.p_memsz;
  });
  for (const ElfW(Phdr) & header : headers) {
    if (anchored && readable(header)) {
      const uintptr_t begin = image->dlpi_addr + header.p_vaddr;
      segments.add(begin, begin + header.p_memsz, address_of(image->dlpi_phdr));
    }
  }
  return anchored ? 1 : 0;
}

} // namespace
} // namespace tacit::runtime

extern "C" int tacit_mprotect(void* begin, size_t bytes, int protection) noexcept {
  namespace runtime = tacit::runtime;
  const uintptr_t address = runtime::address_of(begin);
  const uintptr_t end = (address + bytes + runtime::page_bytes - 1) & ~(runtime::page_bytes - 1);
  if ((protection & PROT_READ) == 0) {
    runtime::memory_is_plain = false;
    if (!runtime::guards.add(address, end, 0)) {
      runtime::too_many_guards = true;
    }
  }
  return static_cast<int>(syscall(SYS_mprotect, begin, bytes, long{protection}));
}

// NOLINTNEXTLINE(readability-redundant-declaration,readability-named-parameter)
extern "C" [[gnu::weak, gnu::alias("tacit_mprotect"), gnu::visibility("default")]] int
mprotect(void*, size_t, int) noexcept;

namespace tacit::runtime {

void trust_image(const void* anchor) {
  int (*volatile used_mprotect)(void*, size_t, int) = mprotect;
  sees_guards = used_mprotect == tacit_mprotect;
  memory_is_plain = sees_guards && guards.all().empty() && &__asan_region_is_poisoned == nullptr;
  if (segments.find(address_of(anchor)) == nullptr) {
    dl_iterate_phdr(trust_if_anchored, const_cast<void*>(anchor));
  }
}

void forget_image(const void* anchor) {
  if (const Range* found = segments.find(address_of(anchor))) {
    for (Range& range : segments.all()) {
      if (range.owner == found->owner) {
        range.end = 0;
      }
    }
  }
}

// Asking the C library for a stack's bounds would call the program's malloc. Instead the stack is
// found page by page, down from its top: a guard page or a gap shows where it ends.
void Memory::learn_stack(uintptr_t frame) {
  if (stack_top_ == 0) {
    const bool main_thread = system_call(SYS_gettid) == system_call(SYS_getpid);
    // Each lies at the top of its stack. A forked thread looks like a main one, but is not.
    const auto control_block = static_cast<uintptr_t>(pthread_self());
    stack_top_ = main_thread && control_block < frame ? getauxval(AT_EXECFN) : control_block;
    stack_low_ = stack_top_ & ~(page_bytes - 1);
  }
  uint8_t byte = 0;
  while (frame < stack_low_ && frame > stack_floor_) {
    if (copy_by_kernel(&byte, stack_low_ - page_bytes, 1)) {
      stack_low_ -= page_bytes;
    } else {
      stack_floor_ = stack_low_;
    }
  }
}

const uint8_t* Memory::view_with_care(uintptr_t address, size_t bytes) {
  return view(address, bytes, extent(address));
}

Extent Memory::extent(uintptr_t address) const {
  // A pointer that was never set holds paint, and that is not worth a system call.
  if (address < page_bytes || address > abi::address_mask) {
    return {};
  }
  const Block block = find_block(address);
  const auto remaining = static_cast<size_t>(std::max<int64_t>(block.remaining, 0));
  if (block.region == Region::heap) {
    return {.bytes = remaining, .exact = true, .direct = true};
  }
  Extent result{.bytes = unbounded};
  if (frame_ != 0 && address < stack_top_ && address + dead_stack_margin >= stack_low_) {
    if (address < frame_) {
      return {};
    }
    result = {.bytes = stack_top_ - address, .direct = true};
  } else if (block.region == Region::freed) {
    return {};
  } else if (const Range* segment = segments.find(address)) {
    result = {.bytes = segment->end - address, .direct = true};
  }
  if (block.region == Region::array && remaining > 0 && remaining <= result.bytes) {
    result.bytes = remaining;
    result.exact = true;
  }
  return result;
}

const uint8_t* Memory::view(uintptr_t address, size_t bytes, const Extent& extent) {
  if (bytes > extent.bytes || extent.bytes == 0) {
    return nullptr;
  }
  if (&__asan_region_is_poisoned != nullptr && !extent.exact &&
      __asan_region_is_poisoned(at_address(address), 1) != nullptr) {
    return nullptr;
  }
  // Where mprotect is not ours, whole pages may have been made guards unseen.
  const bool guarded =
      sees_guards.load(std::memory_order_relaxed)
          ? may_be_guarded(address, bytes)
          : extent.bytes >= page_bytes || (address + extent.bytes) % page_bytes == 0;
  if (extent.direct && !guarded) {
    return at_address(address);
  }
  uint8_t* copy = copies_.data() + copied_;
  if (bytes > copies_.size() - copied_ || !copy_by_kernel(copy, address, bytes)) {
    return nullptr;
  }
  copied_ += bytes;
  return copy;
}

void Memory::forget_dead_arrays(uintptr_t frame) const {
  if (frame_ != 0) {
    const uintptr_t low = std::max(stack_low_ - dead_stack_margin, stack_floor_);
    mark_block(low, frame - low, Region::unknown, 0);
  }
}

} // namespace tacit::runtime
