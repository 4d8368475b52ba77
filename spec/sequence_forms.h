// Ties the operators of expressions to what they mean for sequences and numbers.
#pragma once

#include "spec/expr.h"
#include "trace/sequence_forms.h"

namespace tacit {

/// Of a comparison, or of a named form that takes sequences and gives a truth value.
Form form_of(Op op);

Number number_of(const Node& sequence);

bool has_form(Op op, Elements a, Elements b = {});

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
