#include "spec/core/sequence_forms.h"

#include <array>

namespace tacit::spec {

abi::Form form_of(Op op) {
  using abi::Form;
  constexpr auto forms = std::to_array<std::pair<Op, Form>>({
      {Op::less, Form::less},
      {Op::less_equal, Form::less_equal},
      {Op::greater, Form::greater},
      {Op::greater_equal, Form::greater_equal},
      {Op::equal, Form::equal},
      {Op::not_equal, Form::not_equal},
      {Op::sorted, Form::sorted},
      {Op::descending, Form::descending},
      {Op::distinct, Form::distinct},
      {Op::printable, Form::printable},
      {Op::reversed, Form::reversed},
      {Op::prefix, Form::prefix},
      {Op::subsequence, Form::subsequence},
      {Op::subset, Form::subset},
      {Op::permutation, Form::permutation},
  });
  return std::ranges::find(forms, op, &std::pair<Op, Form>::first)->second;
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
