// Finds the elements of the standard libraries' containers.
#pragma once

#include "abi/probes.h"
#include "runtime/memory/scalars.h"

#include <optional>

namespace tacit::runtime {

/// A hash table's order differs between libraries, so its elements are sorted, on the program's
/// stack. A larger one gives only its size.
inline constexpr size_t max_hashed_elements = 128;

struct Characters {
  const uint8_t* in_place; ///< null unless the string holds them itself
  uintptr_t address;
  uint64_t count;
};

/// For a string whose layout is not the usual one.
std::optional<Characters> characters_of(const abi::Step& step, const uint8_t* at, Memory& memory);

std::optional<uint64_t> size_of_deque(const abi::Step& step, Operands operands);

/// Copies `step.width` bytes of each of the `count` elements of a list, a tree, a hash table or a
/// deque. Returns false if some cannot be read.
bool copy_elements(const abi::Step& step, Operands operands, uint64_t count, Memory& memory,
                   uint8_t* out);

} // namespace tacit::runtime
