// Turns a value of one to eight bytes into the 64 bits that expressions work on: an integer
// extended by its sign, or the bits of a double. Header-only, because the runtime includes it.
#pragma once

#include "abi/values.h"

#include <bit>
#include <span>

namespace tacit::abi {

enum class Encoding : uint8_t { signed_integer, unsigned_integer, real, pointer };

/// The bits of a recorded word that belong to the value.
constexpr uint64_t mask_of(Encoding encoding, unsigned width) {
  return encoding == Encoding::pointer ? address_mask : UINT64_MAX >> (64 - 8 * width);
}

/// Calls `use` with the function that does it. That looks only at the low `width` bytes.
template <typename Use>
void with_widening(Encoding encoding, unsigned width, Use use) {
  const uint64_t mask = mask_of(encoding, width);
  const uint64_t sign = encoding == Encoding::signed_integer ? mask / 2 + 1 : 0;
  if (encoding == Encoding::real && width == sizeof(float)) {
    use([](int64_t bits) {
      return std::bit_cast<int64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
    });
  } else {
    use([mask, sign](int64_t bits) {
      return static_cast<int64_t>(((static_cast<uint64_t>(bits) & mask) ^ sign) - sign);
    });
  }
}

inline void widen_elements(Encoding encoding, unsigned width, const void* from,
                           std::span<int64_t> to) {
  with_widening(encoding, width, [&](auto widen) {
    const auto widen_all = [&](auto element) {
      for (size_t i = 0; i < to.size(); ++i) {
        __builtin_memcpy_inline(&element, static_cast<const char*>(from) + i * sizeof element,
                                sizeof element);
        to[i] = widen(static_cast<int64_t>(element));
      }
    };
    switch (width) {
    case sizeof(uint8_t):
      return widen_all(uint8_t{});
    case sizeof(uint16_t):
      return widen_all(uint16_t{});
    case sizeof(uint32_t):
      return widen_all(uint32_t{});
    default:
      return widen_all(uint64_t{});
    }
  });
}

} // namespace tacit::abi
