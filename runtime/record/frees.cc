#include "runtime/record/frees.h"

#include "abi/exit_notes.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/roots.h"
#include "runtime/memory/tables.h"
#include "runtime/record/lanes.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <sys/single_threaded.h>

namespace tacit::runtime {
namespace {

/// A frame that lies further down is on another stack, such as a fiber's.
constexpr uintptr_t max_stack_bytes = uintptr_t{1} << 28U;

// It goes in the backlog, which keeps its order among the uses and publishes no held call.
void send_free(uint64_t pointer, size_t bytes = 0) {
  const int saved = errno;
  Mark mark;
  const Lease lease(mark);
  if (Stream* stream = lease.stream()) {
    if (stream->use_count() == abi::Backlog::max_uses) {
      stream->send_uses();
    }
    stream->add_use({.pointer = pointer, .call = bytes, .kind = abi::Use::Kind::freed});
  }
  errno = saved;
}

bool was_handed_out_in_run(size_t allocation) {
  return handed_out_in[allocation].load(std::memory_order_relaxed) ==
         static_cast<uint16_t>(current_run.load(std::memory_order_relaxed));
}

void send_if_handed_out(uintptr_t address, size_t bytes, uint16_t allocation) {
  may_be_lost[allocation].store(false, std::memory_order_relaxed);
  if (was_handed_out_in_run(allocation)) {
    send_free(address | uint64_t{allocation} << abi::address_bits, bytes);
  }
}

uintptr_t start_of_block(uintptr_t address, uintptr_t end) {
  for (uintptr_t start = __builtin_align_down(address, abi::granule);; start -= abi::granule) {
    const uintptr_t earlier = start - abi::granule;
    if (const Block block = find_block(earlier);
        block.region != Region::heap || earlier + static_cast<uintptr_t>(block.remaining) != end) {
      return start;
    }
  }
}

/// The allocator points to the header of a free chunk, which overlaps the last word of a block.
bool may_be_next_chunk(uintptr_t address) {
  return address % abi::granule == 0 && find_block(address).remaining <= int64_t{sizeof(size_t)};
}

/// Clears `may_be_lost` for each block that the roots lead to. It stops once none is left. Returns
/// false if those that are left may be reachable all the same.
bool clear_reachable(uintptr_t stack, size_t suspects) {
  Set seen_ends{};
  Vector<std::pair<uintptr_t, uintptr_t>> pending{};
  const auto reach = [&](uint64_t word) {
    // Some programs keep a tag in a pointer's high bits.
    const uintptr_t address = word & abi::address_mask;
    const Block block = find_block(address);
    const uintptr_t end = address + static_cast<uintptr_t>(block.remaining);
    if (block.region == Region::heap && block.remaining > 0 && !seen_ends.contains(end)) {
      seen_ends[end] = {};
      pending.push({start_of_block(address, end), end});
      suspects -= may_be_lost[block.allocation].exchange(false) ? 1 : 0;
    }
  };
  for_each_root(stack, [&](uintptr_t begin, size_t bytes) {
    const bool is_of_c_library = address_of(stdin) - begin < bytes;
    for_each_word(begin, bytes, [&](uint64_t word) {
      if (!is_of_c_library || !may_be_next_chunk(word)) {
        reach(word);
      }
    });
  });
  const auto follow_pending = [&] {
    while (pending.size() > 0 && suspects > 0) {
      const auto [begin, end] = pending.back();
      pending.shrink_to(pending.size() - 1);
      for_each_word(begin, end - begin, reach);
    }
  };
  follow_pending();
  const bool is_complete =
      suspects == 0 || for_each_mapped_root([&](uintptr_t begin, size_t bytes) {
        for_each_word(begin, suspects == 0 ? 0 : bytes, reach);
        follow_pending();
      });
  seen_ends.release();
  pending.release();
  return is_complete;
}

void send_lost_blocks(uintptr_t stack) {
  const auto suspects = static_cast<size_t>(std::ranges::count_if(
      may_be_lost, [](const auto& each) { return each.load(std::memory_order_relaxed); }));
  if (suspects == 0 || !clear_reachable(stack, suspects)) {
    return;
  }
  for (size_t allocation = 1; allocation < may_be_lost.size(); ++allocation) {
    if (may_be_lost[allocation] && was_handed_out_in_run(allocation)) {
      send_free(abi::lost_block_note(static_cast<uint16_t>(allocation)));
    }
  }
}

/// The frames below that of `exit` have gaps, which still hold what `main` and its callees left.
/// Only the registers that were saved next to it may hold the program's pointers.
uintptr_t start_of_live_stack(uintptr_t frame) {
  constexpr size_t exit_code_bytes = 64;
  constexpr size_t max_handler_words = 64;
  constexpr size_t saved_registers = 6;
  for (size_t word = saved_registers; word < max_handler_words; ++word) {
    if (at_address<uintptr_t>(frame)[word] - reinterpret_cast<uintptr_t>(&exit) < exit_code_bytes) {
      return frame + (word - saved_registers) * sizeof(uintptr_t);
    }
  }
  return frame;
}

void send_exit_notes(int status, void* /*argument*/) {
  // A program that gives up need not clean up.
  if (status != 0 || first_lane == nullptr) {
    return;
  }
  // Another thread's stack and registers cannot be searched.
  if (const uintptr_t stack = address_of(__builtin_frame_address(0));
      __libc_single_threaded != 0 && address_of(__libc_stack_end) - stack < max_stack_bytes) {
    send_lost_blocks(start_of_live_stack(stack));
  }
  if (!has_other_runs) {
    send_free(abi::whole_thread_note);
  }
}

} // namespace

void watch_frees() {
  free_listener = send_if_handed_out;
  on_exit(send_exit_notes, nullptr);
}

} // namespace tacit::runtime
