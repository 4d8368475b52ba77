#pragma once

#include "trace/error.h"

#include <cstdint>
#include <cstring>
#include <string_view>

namespace tacit {

/// Takes values off the front of some bytes, and throws if there are too few.
class ByteReader {
public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view bytes(uint64_t count) {
    if (count > rest_.size()) {
      throw Error("a record ends early");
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

  uint64_t varint() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<uint8_t>();
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return value;
      }
    }
    throw Error("a number is too long");
  }

  std::string_view sized() { return bytes(varint()); }

private:
  std::string_view rest_;
};

} // namespace tacit
