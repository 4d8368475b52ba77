// Properties of one sequence: sorted, distinct, printable, non-null, and elements against indices.
#include "inference/families/families.h"

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr int least_size_for_a_shape = 3;

void conjecture_about_numbers(const Terms& terms, const SequenceTerm& sequence, const Expr& is_long,
                              Candidates& out) {
  const Expr& whole = sequence.expr;
  const Expr varies = make(
      Op::logical_and, {is_long, make(Op::less, {make(Op::min, {whole}), make(Op::max, {whole})})});
  out.push_back({.claim = make(Op::sorted, {whole}),
                 .topic = Topic::sequence,
                 .surprise = 1,
                 .search_cost = 1,
                 .hard_cases = {varies},
                 .least_distinct = 3});
  out.push_back({.claim = make(Op::descending, {whole}),
                 .topic = Topic::sequence,
                 .surprise = 1,
                 .search_cost = 1,
                 .hard_cases = {varies},
                 .least_distinct = 3});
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
      out.push_back({.claim = make(Op::all, {make(op, {whole, index})}),
                     .topic = Topic::sequence,
                     .surprise = op == Op::not_equal ? 0.05 : 0.4,
                     .search_cost = 2,
                     .hard_cases = {make(Op::logical_and, {varies, near})},
                     .least_distinct = 3});
    }
  }
  // A binary heap.
  const Expr parent =
      make(Op::element,
           {whole, make(Op::divide, {make(Op::subtract, {index, integer(1)}), integer(2)})});
  for (const Op op : {Op::less_equal, Op::greater_equal}) {
    const Expr unsorted =
        negation(make(op == Op::less_equal ? Op::sorted : Op::descending, {whole}));
    out.push_back({.claim = make(Op::all, {make(op, {parent, whole})}),
                   .topic = Topic::sequence,
                   .surprise = 1,
                   .search_cost = 2,
                   .hard_cases = {unsorted},
                   .least_distinct = 3});
  }
}

} // namespace

void conjecture_shapes(const Terms& terms, Candidates& out) {
  for (const SequenceTerm& sequence : terms.sequences) {
    const Expr& whole = sequence.expr;
    const bool is_stated_here = !sequence.is_input || terms.point->kind == PointKind::entry;
    if (!terms.all &&
        (!is_stated_here || sequence.is_single || sequence.is_constant || !sequence.is_primary)) {
      continue;
    }
    if (sequence.variable->shape == Shape::text) {
      out.push_back({.claim = make(Op::printable, {whole}),
                     .topic = Topic::sequence,
                     .surprise = 0.1,
                     .least_distinct = 8,
                     .is_incidental = sequence.is_input});
      continue;
    }
    const Expr is_long =
        make(Op::greater_equal, {make(Op::size, {whole}), integer(least_size_for_a_shape)});
    out.push_back({.claim = make(Op::distinct, {whole}),
                   .topic = Topic::sequence,
                   .surprise = 0.1,
                   .search_cost = 1,
                   .hard_cases = {is_long},
                   .least_distinct = 3,
                   .is_incidental = sequence.is_input});
    if (whole->type != Type::address) {
      conjecture_about_numbers(terms, sequence, is_long, out);
    }
    if (sequence.variable->kind == Kind::pointer || terms.all) {
      for (const Op op : {Op::not_equal, Op::equal}) {
        out.push_back({.claim = make(Op::all, {make(op, {whole, literal(*sequence.variable, 0)})}),
                       .topic = Topic::null,
                       .surprise = whole->type == Type::address ? 0.7 : 0});
      }
    }
  }
  // At a loop's head, the part that is done.
  for (const Term& term : terms.scalars) {
    if (term.expr->op == Op::sum && term.expr->operands[0]->op == Op::slice) {
      const Expr& front = term.expr->operands[0];
      out.push_back({.claim = make(Op::sorted, {front}),
                     .topic = Topic::sequence,
                     .surprise = 1,
                     .search_cost = 2,
                     .hard_cases = {make(Op::greater_equal, {make(Op::size, {front}),
                                                             integer(least_size_for_a_shape)})},
                     .least_distinct = 3});
    }
  }
}

} // namespace tacit::inference
