#pragma once

#include <string>

#include <regex.h>

namespace tacit::trace {

/// An extended regular expression that selects functions. An empty one selects all.
class NamePattern {
public:
  explicit NamePattern(const std::string& pattern);
  ~NamePattern() { regfree(&compiled_); }
  NamePattern(const NamePattern&) = delete;
  NamePattern& operator=(const NamePattern&) = delete;

  /// Whether it is found in the function's name.
  [[nodiscard]] bool matches(std::string_view signature) const;
  [[nodiscard]] bool is_found_in(const std::string& text) const;

private:
  regex_t compiled_{};
};

} // namespace tacit::trace
