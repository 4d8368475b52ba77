// Invariants of a field that counts: a pointer that is null exactly when the count is 0, and the
// size of what a function returns.
#include "inference/families/families.h"

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

bool is_own_field(const Series& series, Kind kind) {
  return series.expr()->op == Op::variable && series.term->kind() == kind &&
         series.expr()->path.steps().empty() && series.expr()->path.ends().empty() &&
         series.summary.has_zero && !series.is_constant();
}

bool are_zero_together(const Series& a, const Series& b) {
  for (size_t row = 0; row < a.values.size(); ++row) {
    if ((a.values.present[row] & b.values.present[row]) != 0 &&
        (a.values.at(row) == 0) != (b.values.at(row) == 0)) {
      return false;
    }
  }
  return true;
}

Expr is_zero(const Series& series) {
  return make(Op::equal, {series.expr(), series.term->literal(0)});
}

} // namespace

void propose_empty_states(const View& view, Candidates& out) {
  if (view.point().kind != PointKind::object || !view.point().footprint.is_known ||
      view.terms.retention != Retention::complete || view.premise != View::Premise::none) {
    return;
  }
  const double search_cost = 2 * std::log(static_cast<double>(view.series.size() + 1));
  const auto add = [&](const Series& cause, const Series& effect, Topic topic) {
    out.push_back({.claim = is_zero(effect),
                   .topic = topic,
                   .surprise = 1,
                   .search_cost = search_cost,
                   .premise = is_zero(cause),
                   .source = PremiseSource::category});
  };
  for (const Series& count : view.series) {
    for (const Series& pointer : view.series) {
      if (is_own_field(count, Kind::integer) && count.summary.range.least == 0 &&
          is_own_field(pointer, Kind::pointer) && are_zero_together(count, pointer)) {
        add(count, pointer, Topic::null);
        add(pointer, count, Topic::value);
      }
    }
  }
}

// A function that lists a container's elements need not read its count, so the count is not a term.
void conjecture_result_sizes(const Terms& terms, Candidates& out) {
  const Point& point = *terms.point;
  for (const Term& size : terms.scalars) {
    if (size.role != Term::Role::size || size.variable->origin != Origin::result ||
        size.variable->path.has_fields() || !point.footprint.is_known) {
      continue;
    }
    for (size_t column = 0; column < point.variables.size(); ++column) {
      const Variable& field = point.variables[column];
      const bool is_untouched_integer =
          field.kind == Kind::integer && !field.is_sequence() && field.touches == 0;
      const bool is_value_on_entry = field.original || field.by_value;
      if (is_untouched_integer && !is_value_on_entry && !field.hidden && !field.is_spare) {
        out.push_back({.claim = make(Op::equal, {size.expr, variable_at(point, column)}),
                       .topic = Topic::equation,
                       .least_distinct = 4});
      }
    }
  }
}

} // namespace tacit::inference
