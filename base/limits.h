// How much tacit reads. Each limit is far above what real programs bring, and is there so that a
// damaged or hostile file is refused before it takes the machine's memory. docs/limits.md lists
// them.
#pragma once

#include <cstddef>
#include <string_view>

namespace tacit::base {

inline constexpr size_t mebibyte = size_t{1} << 20U;

struct Limit {
  size_t most;
  std::string_view counted;

  /// Throws an Error if `amount` is more. It begins with `place`, if that is known.
  void require(size_t amount, std::string_view place = {}) const;
};

inline constexpr Limit text_file_limit{256 * mebibyte, "bytes in a text file"};

/// Tells a compression bomb from a large file, by the memory that is held for each byte that was
/// read.
class Expansion {
public:
  /// For records that come straight from a running program.
  static Expansion unlimited();

  void read(size_t stored_bytes);
  /// Throws an Error that says what is wrong, but not where.
  void require_room(size_t count, size_t bytes_each) const;
  /// The same, and takes that room.
  void hold(size_t count, size_t bytes_each = 1);
  void release(size_t bytes) { held_ -= bytes; }
  [[nodiscard]] size_t held() const { return held_; }
  [[nodiscard]] size_t room() const { return allowed_ - held_; }

private:
  static constexpr size_t free_bytes = 256 * mebibyte;
  static constexpr size_t most_for_each_byte = 200;
  size_t allowed_ = free_bytes;
  size_t held_ = 0;
};

} // namespace tacit::base
