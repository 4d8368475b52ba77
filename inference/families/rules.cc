// Decision rules: a few tests of the state on entry that always lead to one outcome.
//
// An outcome is a value of a result, or a change to a variable. For each, a beam search adds tests
// until no row with another outcome is left. The rows that a rule covers are then set aside, and
// the search starts again on the rest, as in sequential covering.
#include "inference/families/families.h"
#include "inference/terms/outcomes.h"

#include <algorithm>
#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_tests = 3;
constexpr size_t beam_width = 4;
constexpr size_t max_rules = 4;
constexpr size_t least_rows = 4;

struct Rule {
  std::vector<const RowTest*> tests;
  RowSet hits;   ///< rows with the outcome that no earlier rule covers
  RowSet misses; ///< rows with another outcome
};

/// `a < b` for `a <= b`, if the two are equal in none of the rows that a rule rests on.
RowTest narrowed(RowTest test, const RowSet& covered) {
  bool has_tie = test.b == nullptr;
  covered.for_each(
      [&](size_t row) { has_tie = has_tie || test.a->values.at(row) == test.b->values.at(row); });
  test.op = has_tie                        ? test.op
            : test.op == Op::less_equal    ? Op::less
            : test.op == Op::greater_equal ? Op::greater
                                           : test.op;
  return test;
}

class RuleFinder {
public:
  RuleFinder(const View& view, const std::vector<RowTest>& tests, const Outcome& outcome)
      : outcome_(outcome), thresholds_(thresholds_for(view, outcome)) {
    for (const std::vector<RowTest>* list : {&tests, &std::as_const(thresholds_)}) {
      for (const RowTest& test : *list) {
        // A value staying unchanged is an outcome of its own.
        const bool is_echo =
            test.op == Op::equal && test.b == nullptr &&
            is_post_state_of(*outcome.series->term, *test.a->term) &&
            outcome.claim->op == Op::equal &&
            are_same(outcome.claim->operands[1], test.a->term->literal(test.constant));
        if (test.a != outcome.series && test.b != outcome.series && !is_echo) {
          tests_.push_back(&test);
        }
      }
    }
  }

  void propose(double search_cost, Candidates& out) const {
    RowSet uncovered = outcome_.hits;
    for (size_t count = 0; count < max_rules && uncovered.count() >= least_rows; ++count) {
      const std::optional<Rule> rule = best_rule(uncovered);
      if (!rule) {
        return;
      }
      RowSet covered = outcome_.hits;
      for (const RowTest* test : rule->tests) {
        covered = covered & test->rows;
      }
      std::vector<Expr> conditions;
      double cost = search_cost;
      for (const RowTest* test : rule->tests) {
        conditions.push_back(narrowed(*test, covered).expr());
        cost += std::log(static_cast<double>(tests_.size()));
      }
      std::ranges::sort(conditions, {}, columns_of);
      out.push_back({.claim = outcome_.claim,
                     .topic = Topic::rule,
                     .surprise = 1,
                     .search_cost = cost,
                     .premise = conjunction(conditions),
                     .source = PremiseSource::data,
                     .coverage = static_cast<double>(covered.count()) /
                                 static_cast<double>(outcome_.hits.count())});
      uncovered = uncovered.without(rule->hits);
    }
  }

private:
  struct Step {
    double gain;
    const Rule* from;
    const RowTest* test;
  };

  static Rule extended(const Step& step) {
    Rule rule{step.from->tests, step.from->hits & step.test->rows,
              step.from->misses & step.test->rows};
    rule.tests.push_back(step.test);
    return rule;
  }

  /// The steps are sorted, and of those with one gain only the first is kept.
  static void keep_if_among_best(const Step& step, std::vector<Step>& steps) {
    const auto place = std::ranges::lower_bound(steps, step.gain, std::greater(), &Step::gain);
    if (place - steps.begin() < ptrdiff_t{beam_width} &&
        (place == steps.end() || place->gain != step.gain)) {
      steps.insert(place, step);
      steps.resize(std::min(steps.size(), beam_width));
    }
  }

  /// Of two rules that cover about as much, the shorter is more likely to be true.
  static double worth(size_t hits, size_t tests) {
    static_assert(max_tests == 3);
    return static_cast<double>(hits) * std::array{1.0, 0.7, 0.49, 0.343}.at(tests);
  }

  [[nodiscard]] std::optional<Rule> best_rule(const RowSet& uncovered) const {
    std::optional<Rule> best;
    double best_worth = 0;
    std::vector<Rule> beam{{{}, uncovered, outcome_.misses}};
    const auto share = [](size_t hits, size_t misses) {
      return std::log(static_cast<double>(hits) / static_cast<double>(hits + misses));
    };
    const double base = share(uncovered.count(), outcome_.misses.count());
    for (size_t length = 1; length <= max_tests; ++length) {
      std::vector<Step> steps;
      for (const Rule& rule : beam) {
        const size_t misses_before = rule.misses.count();
        for (const RowTest* test : tests_) {
          const size_t hits = rule.hits.common(test->rows);
          const size_t misses = hits < least_rows || worth(hits, length) <= best_worth
                                    ? misses_before
                                    : rule.misses.common(test->rows);
          if (misses == 0) {
            best = extended({0, &rule, test});
            best_worth = worth(hits, length);
          } else if (misses < misses_before && length < max_tests) {
            keep_if_among_best(
                {static_cast<double>(hits) * (share(hits, misses) - base), &rule, test}, steps);
          }
        }
      }
      std::vector<Rule> next(steps.size());
      std::ranges::transform(steps, next.begin(), extended);
      beam = std::move(next);
    }
    return best;
  }

  const Outcome& outcome_;

  std::vector<RowTest> thresholds_;
  std::vector<const RowTest*> tests_;
};

} // namespace

void propose_rules(const View& view, Candidates& out) {
  const PointKind kind = view.point().kind;
  if (view.terms.retention != Retention::complete || view.premise != View::Premise::none ||
      (kind != PointKind::exit && kind != PointKind::table)) {
    return;
  }
  const std::vector<Outcome> outcomes = outcomes_of(view);
  const std::vector<RowTest> tests = outcomes.empty() ? std::vector<RowTest>() : tests_of(view);
  for (const Outcome& outcome : outcomes) {
    RuleFinder(view, tests, outcome).propose(std::log(static_cast<double>(outcomes.size())), out);
  }
}

} // namespace tacit::inference
