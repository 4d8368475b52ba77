// What a field that counts goes with: a pointer that is null just when the count is 0, and the size
// of what a function returns.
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
      view.terms.reach != Reach::complete || view.premise != View::Premise::none) {
    return;
  }
  const double search = 2 * std::log(static_cast<double>(view.series.size() + 1));
  const auto add = [&](const Series& cause, const Series& effect, Topic topic) {
    out.push_back({.claim = is_zero(effect),
                   .topic = topic,
                   .surprise = 1,
                   .search = search,
                   .premise = is_zero(cause),
                   .source = Source::category});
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

// A function that lists a container's elements need not read its count, which is then no term.
void conjecture_result_sizes(const Terms& terms, Candidates& out) {
  const Point& point = *terms.point;
  for (const Term& size : terms.scalars) {
    if (size.role != Term::Role::size || size.variable->origin != Origin::result ||
        size.variable->path.has_fields() || !point.footprint.is_known) {
      continue;
    }
    for (size_t column = 0; column < point.variables.size(); ++column) {
      const Variable& field = point.variables[column];
      if (field.kind == Kind::integer && !field.is_sequence() && field.touches == 0 &&
          !field.original && !field.hidden && !field.is_spare && !field.by_value) {
        out.push_back({.claim = make(Op::equal, {size.expr, variable_at(point, column)}),
                       .topic = Topic::equation,
                       .least_distinct = 4});
      }
    }
  }
}

} // namespace tacit::inference
