#pragma once

#include <initializer_list>
#include <type_traits>

namespace tacit::base {

template <typename T>
constexpr bool is_among(T value, std::initializer_list<std::type_identity_t<T>> choices) {
  for (const T choice : choices) {
    if (choice == value) {
      return true;
    }
  }
  return false;
}

} // namespace tacit::base
