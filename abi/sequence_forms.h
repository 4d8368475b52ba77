// What the named forms over whole sequences mean. Header-only and free of allocation, because the
// checks that are compiled into a program use it too.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

namespace tacit::abi {

enum class Form : uint8_t {
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal, // lexically
  sorted,
  descending,
  distinct,
  printable, // of one sequence
  reversed,
  prefix,
  subsequence,
  subset,
  permutation,
};

/// What the 64 bits of an element hold.
enum class Number : uint8_t { plain, unsigned_64, real };

struct Elements {
  std::span<const int64_t> values;
  Number number = Number::plain;
};

namespace forms {

template <typename T>
std::span<const T> sorted_copy(std::span<const T> values, T* to) {
  std::sort(to, std::copy(values.begin(), values.end(), to));
  return {to, values.size()};
}

template <typename T>
bool are_equal(std::span<const T> a, std::span<const T> b) {
  return a.size() == b.size() &&
         (a.data() == b.data() || std::equal(a.data(), a.data() + a.size(), b.data()));
}

template <typename T>
bool is_before(std::span<const T> a, std::span<const T> b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

template <typename T>
bool holds(Form form, std::span<const T> a, std::span<const T> b, T* scratch) {
  switch (form) {
  case Form::less:
  case Form::greater_equal:
    return is_before(a, b) == (form == Form::less);
  case Form::greater:
  case Form::less_equal:
    return is_before(b, a) == (form == Form::greater);
  case Form::equal:
  case Form::not_equal:
    return are_equal(a, b) == (form == Form::equal);
  case Form::sorted:
    return std::ranges::is_sorted(a);
  case Form::descending:
    return std::ranges::is_sorted(a, std::ranges::greater());
  case Form::distinct:
    if (std::ranges::adjacent_find(a) == a.end()) {
      a = sorted_copy(a, scratch);
    }
    return std::ranges::adjacent_find(a) == a.end();
  case Form::printable:
    return std::ranges::all_of(
        a, [](T c) { return (c >= ' ' && c != 0x7F) || c == '\t' || c == '\n' || c == '\r'; });
  case Form::reversed:
    return std::equal(a.begin(), a.end(), b.rbegin(), b.rend());
  case Form::prefix:
    return a.size() <= b.size() && are_equal(a, b.first(a.size()));
  case Form::subsequence:
    return a.empty() || !std::ranges::search(b, a).empty();
  case Form::subset:
    b = sorted_copy(b, scratch);
    return std::ranges::all_of(a, [&](T each) { return std::ranges::binary_search(b, each); });
  default:
    return a.size() == b.size() &&
           (are_equal(a, b) ||
            are_equal(sorted_copy(a, scratch), sorted_copy(b, scratch + a.size())));
  }
}

/// A long double holds any 64-bit integer and any double exactly. Returns false at a NaN.
inline bool convert(Elements from, long double* to) {
  for (const int64_t bits : from.values) {
    const long double value = from.number == Number::real ? std::bit_cast<double>(bits)
                              : from.number == Number::plain
                                  ? static_cast<long double>(bits)
                                  : static_cast<long double>(static_cast<uint64_t>(bits));
    if (__builtin_isnan(value) != 0) {
      return false;
    }
    *to++ = value;
  }
  return true;
}

} // namespace forms

/// How many long doubles `has_form` needs to work in.
inline size_t scratch_for(Elements a, Elements b) {
  return 2 * (a.values.size() + b.values.size());
}

/// For a form of one sequence, `b` is empty. With a NaN, no form holds.
inline bool has_form(Form form, Elements a, Elements b, void* scratch) {
  if (a.number == Number::plain && b.number == Number::plain) {
    return forms::holds(form, a.values, b.values, static_cast<int64_t*>(scratch));
  }
  auto* x = static_cast<long double*>(scratch);
  long double* y = x + a.values.size();
  return forms::convert(a, x) && forms::convert(b, y) &&
         forms::holds<long double>(form, {x, a.values.size()}, {y, b.values.size()},
                                   y + b.values.size());
}

} // namespace tacit::abi
