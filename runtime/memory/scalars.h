// Reads one number or pointer, and tells garbage from a value.
#pragma once

#include "abi/probes.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/system.h"

#include <optional>

namespace tacit::runtime {

inline constexpr uint64_t all_paint = 0x0101'0101'0101'0101 * uint64_t{abi::paint};

/// Where a step's value is, and its length or end. Each is null if it cannot be read.
struct Operands {
  const uint8_t* at;
  const uint8_t* other;
};

/// Calls `use` with an unsigned integer of that width.
template <typename Use>
[[gnu::always_inline]] inline auto with_word(unsigned width, Use use) {
  switch (width) {
  case 1:
    return use(uint8_t{});
  case 2:
    return use(uint16_t{});
  case 4:
    return use(uint32_t{});
  default:
    return use(uint64_t{});
  }
}

inline uint64_t load_unsigned(const uint8_t* from, unsigned width) {
  return with_word(width, [&](auto word) -> uint64_t { return load<decltype(word)>(from); });
}

inline bool is_paint(uint64_t value, unsigned width) {
  return value == all_paint >> (64 - 8 * width);
}

inline std::optional<uint64_t> other_value(const abi::Step& step, const uint8_t* other) {
  if (other == nullptr) {
    return std::nullopt;
  }
  const uint64_t value = load_unsigned(other, step.other_width);
  return step.other_width > 1 && is_paint(value, step.other_width) ? std::nullopt
                                                                   : std::optional(value);
}

/// For Op::bits.
std::optional<uint64_t> read_bit_field(const abi::Step& step, const uint8_t* at);

/// A bit-field or a distance, which take more than a load.
std::optional<uint64_t> compute_scalar(const abi::Step& step, Operands operands,
                                       const Memory& memory);

/// For Op::element. Null if the index is unset, or leads out of the array or its block.
const uint8_t* find_element(const abi::Step& step, Operands operands, Memory& memory);

} // namespace tacit::runtime
