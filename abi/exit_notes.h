// What a process says as it exits with status 0. Each note is sent as the free of a block at the
// null address: see Use in repeats.h.
#pragma once

#include "abi/probes.h"

namespace tacit::abi {

/// A block with that number was handed out and not freed, and nothing leads to it any more.
constexpr uint64_t lost_block_note(uint16_t allocation) {
  return uint64_t{allocation} << address_bits;
}

/// The run holds all of the exiting thread's calls: the process is no fork, and had no other run.
inline constexpr uint64_t whole_thread_note = 0;

constexpr bool is_exit_note(uint64_t pointer) {
  return (pointer & address_mask) == 0;
}

} // namespace tacit::abi
