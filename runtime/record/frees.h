// Tells tacit when a heap block is freed that holds an object which some function handed out.
// Other blocks cost one look at a table. At exit, it tells which of the rest are lost.
#pragma once

#include "runtime/memory/shadow.h"
#include "runtime/record/process.h"

namespace tacit::runtime {

/// For each allocation's number, the low bits of the last run that handed out a pointer with it.
/// Numbers come round again, so tacit also hears of some blocks that it does not know.
inline constinit std::array<std::atomic<uint16_t>, UINT16_MAX + 1> handed_out_in{};

/// Whether a block with that number was handed out since the last one was freed.
inline constinit std::array<std::atomic<bool>, UINT16_MAX + 1> may_be_lost{};

/// What a recorded pointer into that block has beside its address.
[[gnu::always_inline]] inline uint16_t record_allocation(const abi::Step& step, Block block) {
  if ((step.flags & abi::is_handed_out) != 0) [[unlikely]] {
    handed_out_in[block.allocation].store(
        static_cast<uint16_t>(current_run.load(std::memory_order_relaxed)),
        std::memory_order_relaxed);
    may_be_lost[block.allocation].store(block.region == Region::heap && block.remaining > 0,
                                        std::memory_order_relaxed);
  }
  return block.region == Region::freed ? abi::freed_allocation : block.allocation;
}

/// Call once the process has joined a session.
void watch_frees();

} // namespace tacit::runtime
