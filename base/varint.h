// Numbers with seven bits in each byte, lowest first. Header-only, because the runtime includes it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tacit::base {

inline constexpr size_t max_varint_bytes = 10;

inline uint8_t* put_varint(uint8_t* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7U) [[unlikely]] {
    *out++ = static_cast<uint8_t>(value | 0x80U);
  }
  *out++ = static_cast<uint8_t>(value);
  return out;
}

} // namespace tacit::base
