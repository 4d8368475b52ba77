#include "inference/terms/premises.h"

#include "inference/terms/numbers.h"
#include "spec/expr/binder.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_cases = 6;
constexpr size_t max_branches = 12;
constexpr size_t max_known_branches = 20; ///< where a footprint keeps the terms few
constexpr size_t max_sites = 64;
constexpr size_t max_thinned_premises = 14;
constexpr size_t max_premises = 32;
constexpr size_t max_data_premises = 16;

using Basis = View::Premise;

void add_cases(const Term& term, Basis kind, std::vector<Premise>& premises) {
  if (term.kind() == Kind::boolean) {
    premises.push_back({term.expr, kind, PremiseSource::category});
    premises.push_back({negation(term.expr), kind, PremiseSource::category});
  } else if (term.kind() == Kind::enumeration && term.variable->enumerators.size() <= max_cases) {
    for (const Enumerator& each : term.variable->enumerators) {
      premises.push_back(
          {make(Op::equal, {term.expr, term.literal(each.value)}), kind, PremiseSource::category});
    }
  }
}

void add_results(const Term& result, std::vector<Premise>& premises) {
  const auto add = [&](Op op) {
    premises.push_back({make(op, {result.expr, result.literal(0)}), Basis::on_outcome});
  };
  add_cases(result, Basis::on_outcome, premises);
  if (result.kind() == Kind::boolean || result.kind() == Kind::opaque || !premises.empty()) {
    return;
  }
  if (result.type() != Type::address && result.variable->is_signed) {
    add(Op::less);
    add(Op::greater_equal);
  }
  if (result.type() != Type::real) {
    add(Op::equal);
    add(Op::not_equal);
  }
}

/// How many of the rows, from the first, lie on one line that is not horizontal.
size_t rows_in_line(const Series& x, const Series& y, std::span<const uint32_t> rows) {
  constexpr long double tolerance = 1e-6L;
  const auto other = std::ranges::find_if(
      rows, [&](uint32_t row) { return x.values.at(row) != x.values.at(rows[0]); });
  if (other == rows.end() || y.values.at(*other) == y.values.at(rows[0])) {
    return 0;
  }
  const long double slope = (y.number_at<long double>(*other) - y.number_at<long double>(rows[0])) /
                            (x.number_at<long double>(*other) - x.number_at<long double>(rows[0]));
  const auto off = std::ranges::find_if(rows, [&](uint32_t row) {
    const long double expected =
        y.number_at<long double>(rows[0]) +
        slope * (x.number_at<long double>(row) - x.number_at<long double>(rows[0]));
    return !(std::abs(expected - y.number_at<long double>(row)) <=
             tolerance * std::max(1.0L, std::abs(expected)));
  });
  return static_cast<size_t>(off - rows.begin());
}

struct Breakpoints {
  std::vector<Premise> premises;
  size_t rows_in_lines = 0;
};

/// The rows that have a value, from the least.
std::vector<uint32_t> rows_along(const Series& x) {
  std::vector<uint32_t> rows;
  for (uint32_t row = 0; row < x.values.size(); ++row) {
    rows.insert(rows.end(), x.values.present[row], row);
  }
  std::ranges::stable_sort(rows, {}, [&](uint32_t row) { return x.values.at(row); });
  return rows;
}

/// Where `y` leaves a line as `x` grows, or joins one. Code tends to switch at a round number. A
/// table gives no such hint, so each side ends at its last row: a guess beyond that would often be
/// broken by a held-out row, and the budget would then rule out both lines.
Breakpoints breakpoints_of(const Series& x, const Series& y, bool is_table,
                           std::vector<uint32_t> rows) {
  constexpr size_t least_on_a_side = 6;
  Breakpoints bends;
  std::erase_if(rows, [&](uint32_t row) { return y.values.present[row] == 0; });
  for (int end = 0; end < 2 && rows.size() >= 2 * least_on_a_side;
       ++end, std::ranges::reverse(rows)) {
    size_t count = rows_in_line(x, y, rows);
    while (count > 0 && count < rows.size() &&
           x.values.at(rows[count]) == x.values.at(rows[count - 1])) {
      --count;
    }
    if (count >= std::max(least_on_a_side, rows.size() / 10) && count < rows.size()) {
      const auto [low, high] =
          std::minmax({x.values.at(rows[count - 1]), x.values.at(rows[count])});
      const auto add = [&](Op op, Wide limit) {
        bends.premises.push_back({make(op, {x.expr(), x.term->literal(limit)}),
                                  is_table ? Basis::on_outcome : Basis::on_input});
      };
      const Wide round = roundest_key(low, high - 1, x.type());
      add(Op::less_equal, is_table ? low : round);
      if (is_table && high - 1 > low) {
        add(Op::greater_equal, high);
      } else {
        add(Op::greater, round);
      }
      bends.rows_in_lines += count;
    }
  }
  return bends;
}

bool is_continuous(const Series& series) {
  return series.term->role == Term::Role::plain && series.type() != Type::address &&
         !series.summary.has_set() && !series.has_nan();
}

/// Either column of a table may be the cause. Take the one that puts more rows on lines.
void add_breakpoints(const View& view, const Series& x,
                     std::map<const Series*, std::vector<uint32_t>>& sorted,
                     std::vector<Premise>& premises) {
  const bool is_table = view.point().kind == PointKind::table;
  const auto along = [&](const Series& cause, const Series& effect) {
    std::vector<uint32_t>& rows = sorted[&cause];
    return breakpoints_of(cause, effect, is_table, rows.empty() ? rows = rows_along(cause) : rows);
  };
  for (const Series& y : view.series) {
    if (&y != &x && is_continuous(y) && (is_table ? &y > &x : !y.is_input) &&
        are_comparable(x, y)) {
      const Breakpoints forward = along(x, y);
      const Breakpoints backward = is_table ? along(y, x) : Breakpoints();
      std::ranges::copy(
          (backward.rows_in_lines > forward.rows_in_lines ? backward : forward).premises,
          std::back_inserter(premises));
    }
  }
}

void add_labels(const View& view, std::vector<Premise>& premises) {
  for (const SequenceTerm& text : view.terms.sequences) {
    std::vector<Expr> labels;
    const Column& column = view.block.columns[text.expr->column];
    for (size_t i = 0;
         i < view.rows.size() && labels.size() <= max_cases && text.variable->shape == Shape::text;
         ++i) {
      const std::span<const int64_t> label = column.sequence(view.rows[i]);
      if (std::ranges::none_of(
              labels, [&](const Expr& each) { return std::ranges::equal(each->list, label); })) {
        labels.push_back(list(label, true));
      }
    }
    for (size_t i = 0; i < labels.size() && labels.size() <= max_cases; ++i) {
      premises.push_back({make(Op::equal, {text.expr, labels[i]}), Basis::on_outcome});
    }
  }
}

} // namespace

Expr as_comparison(const Expr& test, const Point& point) {
  const auto variable_of = [&](const Expr& expr) -> const Variable* {
    const Expr& named = expr->op == Op::element ? expr->operands[0] : expr;
    return named->op == Op::variable ? &point.variables[named->column] : nullptr;
  };
  if (const Variable* variable = variable_of(test)) {
    return variable->kind == Kind::boolean ? test
                                           : make(Op::not_equal, {test, literal(*variable, 0)});
  }
  if (test->op == Op::logical_not) {
    return negation(as_comparison(test->operands[0], point));
  }
  if (test->op == Op::logical_and || test->op == Op::logical_or) {
    return make(test->op,
                {as_comparison(test->operands[0], point), as_comparison(test->operands[1], point)});
  }
  if (test->op == Op::member && test->operands[1]->op == Op::set &&
      variable_of(test->operands[0]) != nullptr) {
    std::vector<Expr> members = test->operands[1]->operands;
    for (Expr& member : members) {
      member = literal(*variable_of(test->operands[0]), member->integer);
    }
    return make(Op::member, {test->operands[0], make(Op::set, members)});
  }
  if (!is_comparison(test->op)) {
    return make(Op::not_equal, {test, integer(0)});
  }
  const Variable* left = variable_of(test->operands[0]);
  return left != nullptr && test->operands[1]->op == Op::integer
             ? make(test->op, {test->operands[0], literal(*left, test->operands[1]->integer)})
             : test;
}

std::vector<Premise> premises_from_schema(const Terms& terms) {
  const Point& point = *terms.point;
  std::vector<Premise> premises;
  if (terms.retention == Retention::mixed || point.kind == PointKind::entry ||
      point.kind == PointKind::program) {
    return premises;
  }
  std::vector<Premise> results;
  for (const Term& term : terms.scalars) {
    if (term.expr->op == Op::variable && term.variable->path.is(result_root)) {
      add_results(term, results);
    }
  }
  // Of premises that select the same rows the first is used, and a cause says more than its effect.
  for (const std::string& text : point.conditions) {
    if (const Expr condition = parse_and_bind(text, point);
        condition != nullptr &&
        premises.size() < (point.footprint.is_known && terms.retention == Retention::complete
                               ? max_known_branches
                               : max_branches) &&
        std::ranges::none_of(conjuncts(condition),
                             [](const Expr& each) { return columns_of(each).empty(); })) {
      premises.push_back({as_comparison(condition, point), Basis::on_input, PremiseSource::branch});
      premises.push_back(
          {negation(premises.back().condition), Basis::on_input, PremiseSource::branch});
    }
  }
  for (const Premise& each : results) {
    premises.push_back({each.condition, each.kind, PremiseSource::result});
  }

  for (const Term& term : terms.scalars) {
    const bool is_cause = is_in_function(point.kind) ? term.is_input : true;
    if (term.expr->op == Op::variable && is_cause && term.is_primary) {
      add_cases(term, is_in_function(point.kind) ? Basis::on_input : Basis::on_outcome, premises);
    }
  }
  premises.resize(std::min(premises.size(), terms.retention == Retention::complete
                                                ? max_premises
                                                : max_thinned_premises));
  // Each row has exactly one site, so all sites together cost as much as one other premise.
  for (size_t site = 0; point.sites.size() > 1 && site < std::min(point.sites.size(), max_sites);
       ++site) {
    premises.push_back({at_site(point, site), Basis::on_outcome, PremiseSource::site});
  }
  return premises;
}

std::vector<Premise> premises_from_data(const View& view) {
  constexpr size_t max_values = 3;
  constexpr size_t max_axes = 8;
  const bool is_table = view.point().kind == PointKind::table;
  std::vector<Premise> premises;
  if (view.terms.retention != Retention::complete ||
      (!is_table && view.point().kind != PointKind::exit)) {
    return premises;
  }
  const Basis on_causes = is_table ? Basis::on_outcome : Basis::on_input;
  size_t axes = 0;
  std::map<const Series*, std::vector<uint32_t>> sorted;
  for (const Series& x : view.series) {
    const bool is_result = x.term->variable->path.is(result_root);
    const bool is_cause = is_table || x.is_input;
    const size_t values = x.summary.set.size();
    const bool is_plain_integer = x.term->role == Term::Role::plain && x.type() == Type::integer;
    const bool has_few_values =
        values > 1 && values <= (is_result || is_table ? max_cases : max_values);
    if (is_plain_integer && has_few_values && (is_result || is_cause)) {
      for (const Wide value : x.summary.set) {
        premises.push_back({make(Op::equal, {x.expr(), x.term->literal(value)}),
                            is_result ? Basis::on_outcome : on_causes,
                            is_result ? PremiseSource::result : PremiseSource::data});
      }
    } else if (is_cause && is_continuous(x) && ++axes <= max_axes) {
      add_breakpoints(view, x, sorted, premises);
    }
  }
  if (is_table) {
    add_labels(view, premises);
  }
  premises.resize(std::min(premises.size(), max_data_premises));
  return premises;
}

} // namespace tacit::inference
