// The commonest sequences, found in one pass with no call: printable text, and short lists of live
// nodes. Each function returns false for anything else, which sequences.cc then looks into.
#pragma once

#include "abi/checks.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/scalars.h"

namespace tacit::runtime {

inline constexpr std::array<uint8_t, sizeof(uint64_t)> no_element{};
inline constexpr abi::Sequence missing_sequence{.values = no_element.data(),
                                                .presence = abi::Presence::missing};

/// Its NUL must be among the first `most` bytes, unless it is plainly missing.
[[gnu::always_inline]] inline bool find_plain_text(const abi::Step& step, uintptr_t address,
                                                   size_t most, const Memory& memory,
                                                   abi::Sequence& result) {
  const Extent extent = memory.extent(address);
  if (extent.bytes == 0) {
    result = missing_sequence;
    return true;
  }
  most = std::min(extent.bytes, most);
  const uint8_t* first = Memory::view_in_place(address, most, extent);
  if (first == nullptr) {
    return false;
  }
  const size_t size = first_byte_where(first, most, [](Bytes chunk) {
    const auto is_space = (chunk == '\t') | (chunk == '\n') | (chunk == '\r');
    return ((chunk < ' ') & ~is_space) | (chunk == '\x7F') | (chunk == abi::paint);
  });
  if (size == 0 && first[0] == abi::paint) {
    result = missing_sequence;
    return true;
  }
  if (size == most || first[size] != 0) {
    return false;
  }
  result = {.size = size,
            .values = first,
            .stride = 1,
            .presence = step.width == 0 ? abi::Presence::unwritten : abi::Presence::present,
            .is_printable = true};
  return true;
}

/// Whether the step reads a C string that only its NUL bounds.
inline bool reads_c_string(const abi::Step& step) {
  return step.op == abi::Op::extent &&
         (step.flags & (abi::ends_at_nul | abi::is_trailing)) == abi::ends_at_nul;
}

/// A longer list may be a cycle, which is not worth following far.
inline constexpr size_t max_plain_nodes = 64;

/// It must end in null within `most` nodes. Its elements are gathered at `room`.
[[gnu::always_inline]] inline bool find_plain_list(const abi::Step& step, uintptr_t node,
                                                   size_t most, const Memory& memory, uint8_t* room,
                                                   abi::Sequence& result) {
  if (step.layout == abi::Layout::old_abi || (step.flags & abi::is_boolean) != 0) {
    return false;
  }
  const uint32_t stride = step.stride;
  const uint32_t next = step.other_offset;
  const uint32_t element = step.width == 0 ? next : step.element_offset;
  return with_word(step.width, [&](auto value) {
    size_t count = 0;
    // The nodes of a pool share a block, which is known to be readable from `begin` to `end`.
    for (uintptr_t begin = 0, end = 0; node != 0; ++count) {
      if (node < begin || node > end) {
        const size_t bytes = memory.readable_in_place(node, stride);
        if (bytes == 0) {
          return false;
        }
        begin = node;
        end = node + bytes - stride;
      }
      value = load<decltype(value)>(at_address(node + element));
      if (count == most || is_paint(value, sizeof value)) {
        return false;
      }
      store(room + count * sizeof value, value);
      node = load<uint64_t>(at_address(node + next));
    }
    result = {.size = count,
              .values = room,
              .stride = step.width,
              .presence = step.width == 0 ? abi::Presence::unwritten : abi::Presence::present};
    return true;
  });
}

} // namespace tacit::runtime
