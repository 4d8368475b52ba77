#pragma once

#include "base/error.h"

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tacit::base {

/// Takes values off the front of some bytes, and throws if there are too few.
class ByteReader {
public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view bytes(uint64_t count) {
    if (count > rest_.size()) {
      ends_early();
    }
    const std::string_view result(rest_.data(), count);
    rest_.remove_prefix(count);
    return result;
  }

  template <typename T>
  T fixed() {
    T value;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  /// Of one to eight bytes.
  uint64_t little_endian(size_t count) {
    uint64_t value = 0;
    if (rest_.size() >= sizeof value) {
      std::memcpy(&value, rest_.data(), sizeof value);
      rest_.remove_prefix(count);
      return value & UINT64_MAX >> (64 - 8 * count);
    }
    for (size_t i = 0; i < count; ++i) {
      value |= uint64_t{fixed<uint8_t>()} << (8 * i);
    }
    return value;
  }

  uint64_t varint() {
    const auto first = fixed<uint8_t>();
    return first < 0x80 ? first : long_varint(first);
  }

  std::string_view sized() { return bytes(varint()); }

  template <typename Read>
  void each(Read read) {
    for (uint64_t left = varint(); left > 0; --left) {
      read();
    }
  }

private:
  [[noreturn, gnu::noinline]] static void ends_early() { throw Error("a record ends early"); }

  uint64_t long_varint(uint8_t first) {
    uint64_t value = first & 0x7FU;
    for (unsigned shift = 7; shift < 64; shift += 7) {
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    throw Error("a number is too long");
  }

  std::string_view rest_;
};

} // namespace tacit::base
