#include "spec/sequence_forms.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace tacit {
namespace {

bool is_plain(const Elements& a) {
  return a.sequence->type != Type::real && !a.sequence->is_unsigned;
}

template <typename T>
std::vector<T> sorted_copy(std::span<const T> values) {
  std::vector<T> copy(values.begin(), values.end());
  std::ranges::sort(copy);
  return copy;
}

template <typename T>
bool has_property(Op op, std::span<const T> a) {
  if (op == Op::sorted || op == Op::descending) {
    return op == Op::sorted ? std::ranges::is_sorted(a) : std::ranges::is_sorted(a, std::greater());
  }
  if (op == Op::printable) {
    return std::ranges::all_of(
        a, [](T c) { return (c >= ' ' && c != 0x7F) || c == '\t' || c == '\n' || c == '\r'; });
  }
  if (std::ranges::adjacent_find(a) != a.end()) {
    return false;
  }
  const std::vector<T> copy = sorted_copy(a);
  return std::ranges::adjacent_find(copy) == copy.end();
}

template <typename T>
bool are_related(Op op, std::span<const T> a, std::span<const T> b) {
  switch (op) {
  case Op::equal:
  case Op::not_equal:
    return (a.size() == b.size() && std::equal(a.data(), a.data() + a.size(), b.data())) ==
           (op == Op::equal);
  case Op::reversed:
    return std::equal(a.begin(), a.end(), b.rbegin(), b.rend());
  case Op::prefix:
    return a.size() <= b.size() && std::ranges::equal(a, b.first(a.size()));
  case Op::subsequence:
    return a.empty() || !std::ranges::search(b, a).empty();
  case Op::permutation:
    return a.size() == b.size() && (std::ranges::equal(a, b) || sorted_copy(a) == sorted_copy(b));
  case Op::subset: {
    const std::vector<T> copy = sorted_copy(b);
    return std::ranges::all_of(a, [&](T each) { return std::ranges::binary_search(copy, each); });
  }
  default: {
    const auto [x, y] = std::ranges::mismatch(a, b);
    return x != a.end() && y != b.end() ? compare(op, *x, *y) : compare(op, a.size(), b.size());
  }
  }
}

/// Nothing, if there is a NaN among them.
std::optional<std::vector<long double>> numbers_of(const Elements& a) {
  std::vector<long double> numbers(a.values.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = a.number(i);
    if (std::isnan(numbers[i])) {
      return std::nullopt;
    }
  }
  return numbers;
}

} // namespace

long double Elements::number(size_t index) const {
  if (sequence->type == Type::real) {
    return std::bit_cast<double>(values[index]);
  }
  return sequence->is_unsigned ? static_cast<long double>(static_cast<uint64_t>(values[index]))
                               : static_cast<long double>(values[index]);
}

bool has_property(Op op, const Elements& a) {
  if (is_plain(a)) {
    return has_property(op, a.values);
  }
  const auto numbers = numbers_of(a);
  return numbers && has_property<long double>(op, *numbers);
}

bool are_related(Op op, const Elements& a, const Elements& b) {
  if (is_plain(a) && is_plain(b)) {
    return are_related(op, a.values, b.values);
  }
  const auto x = numbers_of(a);
  const auto y = numbers_of(b);
  return x && y && are_related<long double>(op, *x, *y);
}

} // namespace tacit
