// Maps the operators of expressions to the operations on sequences in abi/sequence_forms.h.
#pragma once

#include "abi/sequence_forms.h"
#include "spec/expr/expr.h"

namespace tacit::spec {

/// `op` is a comparison, or a predicate on sequences such as `sorted`.
abi::Form form_of(Op op);

abi::Number number_of(const Node& sequence);

bool has_form(Op op, abi::Elements a, abi::Elements b = {});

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

} // namespace tacit::spec
