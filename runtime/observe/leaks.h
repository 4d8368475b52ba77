// Finds the heap blocks that nothing points to when the process ends.
#pragma once

#include "abi/observed_code.h"

namespace tacit::runtime {

/// Who allocated a block.
struct Owner {
  abi::Name entity; ///< 0 outside the library
  uint32_t test;    ///< by its place in the log
  uint32_t call;    ///< from 1
};

void note_allocation(uintptr_t address, size_t bytes, const Owner& owner);
void note_release(uintptr_t address);
/// Call it in a forked child, since the parent is responsible for the existing blocks.
void disown_allocations();

/// Logs one leak for each group of lost blocks that are linked, so that it does not matter how many
/// blocks an object has. `stack` is the lowest address that is in use there, or 0.
void log_leaks(uint32_t thread, uintptr_t stack);

} // namespace tacit::runtime
