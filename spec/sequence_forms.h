// What the named forms over whole sequences mean.
#pragma once

#include "spec/expr.h"

namespace tacit {

/// One row's value of a sequence expression.
struct Elements {
  std::span<const int64_t> values;
  const Node* sequence; ///< says how to read them

  /// Holds any 64-bit integer and any double exactly.
  [[nodiscard]] long double number(size_t index) const;
};

/// sorted, descending, distinct or printable.
bool has_property(Op op, const Elements& a);
/// A lexical comparison, reversed, prefix, subsequence, subset or permutation.
bool are_related(Op op, const Elements& a, const Elements& b);

template <typename T>
bool compare(Op op, const T& a, const T& b) {
  switch (op) {
  case Op::less:
    return a < b;
  case Op::less_equal:
    return a <= b;
  case Op::greater:
    return a > b;
  case Op::greater_equal:
    return a >= b;
  case Op::equal:
    return a == b;
  default:
    return a < b || a > b; // so that a NaN makes no comparison true
  }
}

} // namespace tacit
