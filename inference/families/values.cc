// Constants, small sets, null and non-null, and reals that are never NaN or infinite.
#include "inference/families/families.h"
#include "inference/terms/relations.h"

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_number_set = 4;

void propose_set(const View& view, const Series& series, Candidates& out) {
  const std::vector<Wide>& values = series.summary.set;
  const Term& term = *series.term;
  const bool is_named = term.kind() == Kind::enumeration || term.kind() == Kind::character;
  const bool is_range =
      series.type() == Type::integer && values.back() - values.front() + 1 == std::ssize(values);
  const bool is_whole_type =
      term.kind() == Kind::enumeration && values.size() == term.variable->enumerators.size();
  const bool says_little = is_whole_type || (is_range && term.kind() != Kind::enumeration) ||
                           (!is_named && values.size() > max_number_set);
  if (says_little && !view.terms.all) {
    return;
  }
  Candidate set{.topic = Topic::value, .surprise = 1};
  std::vector<Expr> members;
  for (const Wide value : values) {
    members.push_back(term.literal(value));
    set.hard_cases.push_back(make(Op::equal, {term.expr, members.back()}));
  }
  set.claim = make(Op::member, {term.expr, make(Op::set, members)});
  set.is_incidental = term.role != Term::Role::plain;
  out.push_back(set);
}

} // namespace

void propose_values(const View& view, Candidates& out) {
  for (const Series& series : view.series) {
    const Term& term = *series.term;
    const ValueSummary& summary = series.summary;

    const bool is_wanted = view.wants(series.is_input) && (!term.is_extreme() || view.terms.all);
    if (!is_wanted || term.is_lookup || term.kind() == Kind::opaque || series.has_nan()) {
      continue;
    }
    const bool is_pointer = series.type() == Type::address;
    if (series.is_constant() && term.role == Term::Role::derived &&
        term.variable->shape != Shape::text && !view.terms.all) {
      continue;
    }
    if (series.is_constant()) {
      out.push_back({.claim = relation(term, Op::equal, term.literal(summary.range.least)),
                     .topic = is_pointer ? Topic::null : Topic::value,
                     .surprise = 0.7});
      continue;
    }
    if (term.role == Term::Role::derived && !view.terms.all) {
      continue;
    }
    if (!summary.has_zero &&
        (is_pointer || (summary.range.least < 0 && summary.range.greatest > 0))) {
      const double width = series.type() == Type::real
                               ? HUGE_VAL
                               : static_cast<double>(summary.range.greatest - summary.range.least);
      out.push_back({.claim = relation(term, Op::not_equal, term.literal(0)),
                     .topic = is_pointer ? Topic::null : Topic::bound,
                     .surprise = is_pointer ? 0.7 : 1 / width});
    }
    if (!is_pointer && summary.has_set() && (term.kind() != Kind::boolean || view.terms.all)) {
      propose_set(view, series, out);
    }
    if (series.type() == Type::real && term.role == Term::Role::plain && !series.is_input &&
        view.point().kind != PointKind::table && std::isfinite(real_of_key(summary.range.least)) &&
        std::isfinite(real_of_key(summary.range.greatest))) {
      out.push_back(
          {.claim = make(Op::finite, {term.expr}), .topic = Topic::bound, .surprise = 0.5});
    }
  }
}

} // namespace tacit::inference
