// The constants that a program's source holds. Only their hashes are kept, so a trace does not come
// to hold the text of a variable that was excluded.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace tacit::trace {

class Literals {
public:
  void add_integer(int64_t value);
  void add_real(double value);
  /// A string without its NUL, or the low bytes of an array's elements.
  void add_bytes(std::string_view bytes);

  [[nodiscard]] bool has_integer(int64_t value) const;
  /// As a double, or rounded to a float.
  [[nodiscard]] bool has_real(double value) const;
  [[nodiscard]] bool has_bytes(std::string_view bytes) const;

  [[nodiscard]] std::string encode() const;
  void add_encoded(std::string_view encoded);

private:
  std::set<uint64_t> hashes_;
};

} // namespace tacit::trace
