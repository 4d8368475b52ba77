// The core's arithmetic on integers of one width. Where a result does not fit, `overflow` is set,
// and the caller tries again with a wider type.
#pragma once

#include "spec/core/terms.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace tacit::spec::exact {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

template <typename T>
concept Bounded = std::is_same_v<T, int64_t> || std::is_same_v<T, Wide>;

/// A sum, a difference or a product. It also serves for doubles.
template <typename T>
T ring_operation(Op op, const T& a, const T& b, bool& overflow) {
  T result = 0;
  if constexpr (Bounded<T>) {
    if (op == Op::add) {
      overflow |= __builtin_add_overflow(a, b, &result);
    } else if (op == Op::subtract) {
      overflow |= __builtin_sub_overflow(a, b, &result);
    } else {
      overflow |= __builtin_mul_overflow(a, b, &result);
    }
  } else if (op == Op::multiply) {
    result = a * b;
  } else {
    result = op == Op::add ? a + b : a - b;
  }
  return result;
}

template <typename Integer>
Integer shifted(Op op, const Integer& a, const Integer& by, bool& overflow) {
  if (by < 0 || by > core::widest_shift) {
    return 0;
  }
  const auto count = static_cast<unsigned>(by);
  if (Bounded<Integer> && count >= 8 * sizeof(Integer) - 1) {
    overflow = true;
    return 0;
  }
  if (op == Op::shift_left) {
    return ring_operation(Op::multiply, a, Integer(Integer(1) << count), overflow);
  }
  return a >= 0 ? a >> count : -1 - ((-1 - a) >> count);
}

template <typename Integer>
Integer arithmetic(Op op, const Integer& a, const Integer& b, bool& overflow) {
  switch (op) {
  case Op::divide:
    return b == 0 || b == -1 ? ring_operation(Op::multiply, a, b, overflow) : a / b;
  case Op::remainder:
    return b == 0 || b == -1 ? 0 : a % b;
  case Op::shift_left:
  case Op::shift_right:
    return shifted(op, a, b, overflow);
  case Op::bit_and:
    return a & b;
  case Op::bit_or:
    return a | b;
  case Op::bit_xor:
    return a ^ b;
  default:
    return ring_operation(op, a, b, overflow);
  }
}

inline double arithmetic(Op op, const double& a, const double& b, bool& overflow) {
  return op == Op::divide ? a / b : ring_operation(op, a, b, overflow);
}

} // namespace tacit::spec::exact
