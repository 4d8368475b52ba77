// Bounds on the difference and on the sum of two integers.
#include "inference/families/families.h"
#include "inference/terms/numbers.h"

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

void propose_offsets(const View& view, Candidates& out) {
  const double search_cost = std::log(static_cast<double>(1 + 4 * view.pairs.size()));
  for (const auto& [a, b, summary, is_primary] : view.pairs) {
    const auto is_varying_integer = [](const Series* each) {
      return each->term->kind() == Kind::integer && each->term->is_basic() && !each->is_constant();
    };
    if (!is_primary || !is_varying_integer(a) || !is_varying_integer(b) ||
        summary.difference.is_single()) {
      continue;
    }
    const Range& x = a->summary.range;
    const Range& y = b->summary.range;
    const bool is_same_variable = is_post_state_of(*a->term, *b->term);
    const bool is_table = view.point().kind == PointKind::table;
    const auto add = [&](const Expr& left, Op op, const Expr& right, bool is_natural) {
      if (is_natural || is_table || view.terms.all ||
          (a->term->group != any_group && !is_same_variable)) {
        out.push_back({.claim = make(op, {left, right}),
                       .topic = Topic::bound,
                       .surprise = by_shuffling,
                       .search_cost = is_same_variable ? 0 : search_cost,
                       .hard_cases = {make(Op::equal, {left, right})},
                       .is_incidental = !is_natural && !is_table});
      }
    };
    // Skip a bound that is just an order, and one that the two ranges already imply.
    if (const Wide top = summary.difference.greatest;
        top != 0 && top != -1 && top < x.greatest - y.least) {
      add(a->expr(), Op::less_equal, plus(b->expr(), top), top == 1);
    }
    if (const Wide bottom = summary.difference.least;
        bottom != 0 && bottom != 1 && bottom > x.least - y.greatest) {
      add(a->expr(), Op::greater_equal, plus(b->expr(), bottom), bottom == -1);
    }
    if (is_same_variable || view.premise != View::Premise::none || summary.sum.is_single()) {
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
