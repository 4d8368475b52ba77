#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace tacit::base {

/// A fault in what the user gave us. Its message names the file, the place and the cause.
class Error : public std::runtime_error {
public:
  template <typename... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

} // namespace tacit::base
