#include "inference/terms/relations.h"

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

Expr each_or_itself(const Term& term, Op op, bool& ranges) {
  const bool is_lower = op == Op::greater || op == Op::greater_equal;
  const bool is_upper = op == Op::less || op == Op::less_equal;
  if (ranges || !((term.role == Term::Role::least && is_lower) ||
                  (term.role == Term::Role::greatest && is_upper))) {
    return term.expr;
  }
  ranges = true;
  return term.expr->operands[0];
}

} // namespace

Expr relation(const Term& a, Op op, const Term& b) {
  if (op == Op::equal && is_post_state_of(a, b)) {
    return make(Op::unchanged, {make(Op::equal, {a.expr, b.expr})});
  }
  bool ranges = false;
  const Expr left = each_or_itself(a, op, ranges);
  if (ranges) {
    return make(Op::all, {make(op, {left, b.expr})});
  }
  const Expr right = each_or_itself(b, mirrored(op), ranges);
  return ranges ? make(Op::all, {make(mirrored(op), {right, left})}) : make(op, {left, right});
}

Expr relation(const Term& a, Op op, const Expr& constant) {
  if (a.kind() == Kind::boolean && a.variable->bits == 1 && op == Op::equal) {
    return constant->integer != 0 ? a.expr : negation(a.expr);
  }
  bool ranges = false;
  const Expr comparison = make(op, {each_or_itself(a, op, ranges), constant});
  return ranges ? make(Op::all, {comparison}) : comparison;
}

} // namespace tacit::inference
