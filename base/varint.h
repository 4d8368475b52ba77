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

/// Of bytes that this process wrote. See ByteReader for any others.
inline uint64_t take_varint(const uint8_t*& in) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    value |= uint64_t{*in & 0x7FU} << shift;
    if (*in++ < 0x80) {
      return value;
    }
  }
}

} // namespace tacit::base
