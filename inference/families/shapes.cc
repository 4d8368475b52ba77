// Properties of one sequence: sorted, distinct, printable, non-null, and elements against indices.
#include "inference/families/families.h"

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr int telling_size = 3;

void conjecture_about_numbers(const Terms& terms, const SequenceTerm& sequence, const Expr& is_long,
                              Candidates& out) {
  const Expr& whole = sequence.expr;
  const Expr varies = make(
      Op::logical_and, {is_long, make(Op::less, {make(Op::min, {whole}), make(Op::max, {whole})})});
  out.push_back({make(Op::sorted, {whole}), Topic::sequence, 1, 1, {varies}, 3});
  out.push_back({make(Op::descending, {whole}), Topic::sequence, 1, 1, {varies}, 3});
  if (whole->type != Type::integer || sequence.variable->kind != Kind::integer) {
    return;
  }
  const Expr index = make(Op::position, {});
  if (groups_meet(sequence.variable->group, sequence.variable->size_group) || terms.all) {
    for (const Op op :
         {Op::equal, Op::less, Op::less_equal, Op::greater, Op::greater_equal, Op::not_equal}) {
      // Unless some element comes near its index, the sizes and the bounds explain it.
      const Expr near = negation(make(
          Op::all,
          {make(Op::greater, {make(Op::abs, {make(Op::subtract, {whole, index})}), integer(1)})}));
      out.push_back({make(Op::all, {make(op, {whole, index})}),
                     Topic::sequence,
                     op == Op::not_equal ? 0.05 : 0.4,
                     2,
                     {make(Op::logical_and, {varies, near})},
                     3});
    }
  }
  // A binary heap.
  const Expr parent =
      make(Op::element,
           {whole, make(Op::divide, {make(Op::subtract, {index, integer(1)}), integer(2)})});
  for (const Op op : {Op::less_equal, Op::greater_equal}) {
    const Expr unsorted =
        negation(make(op == Op::less_equal ? Op::sorted : Op::descending, {whole}));
    out.push_back(
        {make(Op::all, {make(op, {parent, whole})}), Topic::sequence, 1, 2, {unsorted}, 3});
  }
}

} // namespace

void conjecture_shapes(const Terms& terms, Candidates& out) {
  for (const SequenceTerm& sequence : terms.sequences) {
    const Expr& whole = sequence.expr;
    const bool is_news = !sequence.is_input || terms.point->kind == PointKind::entry;
    if (!terms.all &&
        (!is_news || sequence.is_single || sequence.is_constant || !sequence.is_near)) {
      continue;
    }
    if (sequence.variable->shape == Shape::text) {
      out.push_back(
          {make(Op::printable, {whole}), Topic::sequence, 0.1, 0, {}, 8, sequence.is_input});
      continue;
    }
    const Expr is_long = make(Op::greater_equal, {make(Op::size, {whole}), integer(telling_size)});
    out.push_back(
        {make(Op::distinct, {whole}), Topic::sequence, 0.1, 1, {is_long}, 3, sequence.is_input});
    if (whole->type != Type::address) {
      conjecture_about_numbers(terms, sequence, is_long, out);
    }
    if (sequence.variable->kind == Kind::pointer || terms.all) {
      for (const Op op : {Op::not_equal, Op::equal}) {
        out.push_back({make(Op::all, {make(op, {whole, literal(*sequence.variable, 0)})}),
                       Topic::null, whole->type == Type::address ? 0.7 : 0});
      }
    }
  }
  // At a loop's head, the part that is done.
  for (const Term& term : terms.scalars) {
    if (term.expr->op == Op::sum && term.expr->operands[0]->op == Op::slice) {
      const Expr& front = term.expr->operands[0];
      out.push_back({make(Op::sorted, {front}),
                     Topic::sequence,
                     1,
                     2,
                     {make(Op::greater_equal, {make(Op::size, {front}), integer(telling_size)})},
                     3});
    }
  }
}

} // namespace tacit::inference
