#include "runtime/memory/memory.h"

#include "abi/values.h"
#include "runtime/memory/guards.h"
#include "runtime/memory/limits.h"
#include "runtime/memory/mappings.h"
#include "runtime/memory/ranges.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <atomic>
#include <span>

#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's name
extern "C" [[gnu::weak]] void* __asan_region_is_poisoned(void* begin, size_t bytes);

namespace tacit::runtime {
namespace {

constexpr size_t unbounded = SIZE_MAX / 2;
/// Frames that have returned may have reached this far below the deepest one that was probed.
constexpr size_t dead_stack_margin = 16 * page_bytes;

/// On a fiber's stack, the thread's own may be far above, with any mappings between.
constexpr size_t near_stack_bytes = size_t{8} << 20U;

constinit Ranges segments{};
std::atomic<bool> sees_guards = false;
std::atomic<uintptr_t> main_control_block = 0;

/// `frame` is on that stack.
uintptr_t top_of_own_stack(uintptr_t frame) {
  // Each lies at the top of its stack. A forked thread looks like a main one, but is not. A child
  // of clone() has the main one's control block, and its stack may be anywhere.
  const auto control_block = static_cast<uintptr_t>(pthread_self());
  const bool is_on_first_stack =
      control_block < frame || getauxval(AT_EXECFN) - frame < near_stack_bytes;
  if (main_control_block == 0 && is_on_first_stack &&
      system_call(SYS_gettid) == system_call(SYS_getpid)) {
    main_control_block = control_block;
  }
  return control_block == main_control_block ? getauxval(AT_EXECFN) : control_block;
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

void trust_image(const void* anchor) {
  top_of_own_stack(address_of(__builtin_frame_address(0))); // notes which thread is the main one
  if (!sees_guards.exchange(watch_guards()) && sees_guards &&
      &__asan_region_is_poisoned == nullptr) {
    rely_on_guards();
  }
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

bool may_be_read_directly(uintptr_t begin, size_t bytes) {
  const auto is_in_block = [](uintptr_t address) {
    const Region region = find_block(address).region;
    return region == Region::heap || region == Region::array;
  };
  const uintptr_t frame = address_of(__builtin_frame_address(0));
  const bool is_on_stack = begin - frame < near_stack_bytes && begin < top_of_own_stack(frame);
  return is_on_stack || is_in_block(begin) || is_in_block(begin + bytes - 1) ||
         segments.find(begin, bytes) != nullptr;
}

// Asking the C library for a stack's bounds would call the program's malloc. Instead the stack is
// found page by page, down from its top: a guard page or a gap shows where it ends.
void Memory::learn_stack(uintptr_t frame) {
  uintptr_t shared_from = stack_low_;
  if (stack_top_ == 0) {
    shared_from = stack_top_ = top_of_own_stack(frame);
    stack_low_ = stack_top_ & ~(page_bytes - 1);
  }
  // The main thread's stack grows, so a gap just below it may have been filled.
  if (stack_top_ == getauxval(AT_EXECFN) && stack_floor_ - frame < near_stack_bytes) {
    stack_floor_ = 0;
  }
  uint8_t byte = 0;
  while (frame < stack_low_ && frame > stack_floor_) {
    if (copy_by_kernel(&byte, stack_low_ - page_bytes, 1)) {
      stack_low_ -= page_bytes;
    } else {
      stack_floor_ = stack_low_;
    }
  }
  if (stack_low_ < shared_from) {
    share_own_stack(stack_low_, shared_from);
  }
  if (is_on_own_stack(frame)) {
    note_stack_depth(stack_top_ - frame);
  }
}

const uint8_t* Memory::view_with_care(uintptr_t address, size_t bytes) {
  return view(address, bytes, extent(address));
}

Extent Memory::extent_off_heap(uintptr_t address, Region region, size_t remaining) const {
  // A pointer that was never set holds paint, and that is not worth a system call.
  if (address < page_bytes || address > abi::address_mask) {
    return {};
  }
  Extent result{.bytes = unbounded};
  const bool is_dead_stack = address < frame_ && address + dead_stack_margin >= stack_low_;
  if (is_dead_stack || region == Region::freed) {
    return {};
  }
  if (const Range* segment = segments.find(address)) {
    result = {.bytes = segment->end - address, .direct = true};
  }
  if (region == Region::array && remaining > 0 && remaining <= result.bytes) {
    result.bytes = remaining;
    result.exact = true;
  }
  return result;
}

const uint8_t* Memory::view_with_care(uintptr_t address, size_t bytes, const Extent& extent) {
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
  if (bytes > copies_.size() - copied_ || !copy_from_pages(copy, address, bytes)) {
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
