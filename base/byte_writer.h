#pragma once

#include "base/varint.h"

#include <array>
#include <string>

namespace tacit::base {

/// Writes what a ByteReader reads.
struct ByteWriter {
  std::string bytes;

  template <typename T>
  void fixed(T value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void varint(uint64_t value) {
    std::array<uint8_t, max_varint_bytes> digits{};
    bytes.append(digits.data(), put_varint(digits.data(), value));
  }

  void sized(std::string_view text) {
    varint(text.size());
    bytes += text;
  }

  /// Their number, and then what `write` makes of each.
  template <typename Items, typename Write>
  void each(const Items& items, Write write) {
    varint(items.size());
    for (const auto& item : items) {
      write(item);
    }
  }
};

} // namespace tacit::base
