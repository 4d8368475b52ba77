// Finds the size of a C string or a linked list that is too long to record.
//
// That takes a walk to its end, and a parser that passes a cursor into a large text would pay for
// one at every call. So each variable has a leaky bucket: a walk adds its cost, and each long
// sample drains a little. While the bucket is full, the size is left unknown. The first long
// samples are therefore always measured, and so are all that are only a little too long.
#pragma once

#include "abi/probes.h"
#include "runtime/memory/memory.h"

#include <cstdint>
#include <optional>

namespace tacit::runtime {

/// The bytes from `address` to a NUL, or `limit` if that is less.
std::optional<uint64_t> rest_of_text(const abi::Step& step, uintptr_t address, uint64_t limit,
                                     Extent extent, Memory& memory);

/// The nodes from `node` to null, or back to `first`.
std::optional<uint64_t> rest_of_list(const abi::Step& step, uintptr_t node, uintptr_t first,
                                     Memory& memory);

} // namespace tacit::runtime
