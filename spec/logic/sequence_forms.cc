#include "spec/logic/sequence_forms.h"

#include <array>

namespace tacit::spec {

abi::Form form_of(Op op) {
  constexpr std::array in_order{Op::less,        Op::less_equal, Op::greater,    Op::greater_equal,
                                Op::equal,       Op::not_equal,  Op::sorted,     Op::descending,
                                Op::distinct,    Op::printable,  Op::reversed,   Op::prefix,
                                Op::subsequence, Op::subset,     Op::permutation};
  static_assert(in_order.size() == static_cast<size_t>(abi::Form::permutation) + 1);
  return static_cast<abi::Form>(std::ranges::find(in_order, op) - in_order.begin());
}

abi::Number number_of(const Node& sequence) {
  return sequence.type == Type::real ? abi::Number::real
         : sequence.is_unsigned      ? abi::Number::unsigned_64
                                     : abi::Number::plain;
}

bool has_form(Op op, abi::Elements a, abi::Elements b) {
  static thread_local std::vector<long double> scratch;
  scratch.resize(std::max(scratch.size(), abi::scratch_for(a, b)));
  return has_form(form_of(op), a, b, scratch.data());
}

} // namespace tacit::spec
