// Bounds on the difference and on the sum of two integers.
#include "inference/families/families.h"
#include "inference/terms/numbers.h"

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

void propose_offsets(const View& view, Candidates& out) {
  const double search = std::log(static_cast<double>(1 + 4 * view.pairs.size()));
  for (const auto& [a, b, summary, is_combined] : view.pairs) {
    if (!is_combined || a->term->kind() != Kind::integer || b->term->kind() != Kind::integer ||
        !a->term->is_basic() || !b->term->is_basic() || a->is_constant() || b->is_constant() ||
        summary.difference.is_single()) {
      continue;
    }
    const Range& x = a->summary.range;
    const Range& y = b->summary.range;
    const bool is_twin = are_twins(*a->term, *b->term);
    const bool is_table = view.point().kind == PointKind::table;
    const auto add = [&](const Expr& left, Op op, const Expr& right, bool is_natural) {
      if (is_natural || is_table || view.terms.all || (a->term->group != any_group && !is_twin)) {
        out.push_back({.claim = make(op, {left, right}),
                       .topic = Topic::bound,
                       .surprise = by_shuffling,
                       .search = is_twin ? 0 : search,
                       .hard_cases = {make(Op::equal, {left, right})},
                       .is_incidental = !is_natural && !is_table});
      }
    };
    // An order says it where the bound is 0 or the step beyond, and the ranges where it is theirs.
    if (const Wide top = summary.difference.greatest;
        top != 0 && top != -1 && top < x.greatest - y.least) {
      add(a->expr(), Op::less_equal, plus(b->expr(), top), top == 1);
    }
    if (const Wide bottom = summary.difference.least;
        bottom != 0 && bottom != 1 && bottom > x.least - y.greatest) {
      add(a->expr(), Op::greater_equal, plus(b->expr(), bottom), bottom == -1);
    }
    if (is_twin || view.premise != View::Premise::none || summary.sum.is_single()) {
      continue;
    }
    const Expr sum = make(Op::add, {a->expr(), b->expr()});
    if (summary.sum.greatest < x.greatest + y.greatest) {
      add(sum, Op::less_equal, integer(summary.sum.greatest),
          summary.sum.greatest == std::max(x.greatest, y.greatest));
    }
    if (summary.sum.least > x.least + y.least) {
      add(sum, Op::greater_equal, integer(summary.sum.least), summary.sum.least == 0);
    }
  }
}

} // namespace tacit::inference
