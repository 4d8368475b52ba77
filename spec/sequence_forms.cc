#include "spec/sequence_forms.h"

#include <array>

namespace tacit {

Form form_of(Op op) {
  constexpr std::array in_order{Op::less,        Op::less_equal, Op::greater,    Op::greater_equal,
                                Op::equal,       Op::not_equal,  Op::sorted,     Op::descending,
                                Op::distinct,    Op::printable,  Op::reversed,   Op::prefix,
                                Op::subsequence, Op::subset,     Op::permutation};
  static_assert(in_order.size() == static_cast<size_t>(Form::permutation) + 1);
  return static_cast<Form>(std::ranges::find(in_order, op) - in_order.begin());
}

Number number_of(const Node& sequence) {
  return sequence.type == Type::real ? Number::real
         : sequence.is_unsigned      ? Number::unsigned_64
                                     : Number::plain;
}

bool has_form(Op op, Elements a, Elements b) {
  static thread_local std::vector<long double> scratch;
  scratch.resize(std::max(scratch.size(), scratch_for(a, b)));
  return has_form(form_of(op), a, b, scratch.data());
}

} // namespace tacit
