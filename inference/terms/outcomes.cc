// An outcome is a frequent value of an output, or its being an input plus a constant. A test
// compares an input with a constant or with another input. Each is stored with the set of rows
// where it holds, so that families/rules.cc can combine them by set operations alone.
#include "inference/terms/outcomes.h"

#include "inference/terms/numbers.h"
#include "inference/terms/relations.h"
#include "spec/core/sequence_forms.h"

#include <algorithm>
#include <map>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using Role = Term::Role;

constexpr size_t max_outcomes = 24;
constexpr size_t max_causes = 48;
constexpr size_t max_pair_tests = 600;
constexpr size_t least_rows = 4;

/// The values that at least one row in `share` has, most common first.
template <typename ValueAt>
std::vector<Wide> common_values(const RowSet& rows, size_t share, ValueAt value_at) {
  constexpr size_t sample = 512;
  const size_t step = rows.count() / sample + 1;
  std::map<Wide, size_t> counts;
  size_t seen = 0;
  rows.for_each([&](size_t row) {
    if (seen++ % step == 0) {
      ++counts[value_at(row)];
    }
  });
  std::vector<Wide> values;
  for (const auto& [value, count] : counts) {
    if (count * step >= least_rows && count * step * share >= seen) {
      values.push_back(value);
    }
  }
  std::ranges::stable_sort(values, std::greater(), [&](Wide value) { return counts[value]; });
  return values;
}

/// A term with many frequent values is a quantity, so only its most frequent value can be a case of
/// its own.
std::vector<Wide> cases(std::vector<Wide> values) {
  constexpr size_t max_cases = 3;
  values.resize(values.size() > max_cases ? 1 : values.size());
  return values;
}

RowSet presence_of(const Series& series) {
  return {series.values.size(), [&](size_t row) { return series.values.present[row] != 0; }};
}

std::vector<const Series*> causes_in(const View& view) {
  std::vector<const Series*> causes;
  for (const Series& series : view.series) {
    const Role role = series.term->role;
    const bool may_be_cause = series.is_input || view.point().kind == PointKind::table;
    const bool is_testable = (series.term->is_basic() || role == Role::element ||
                              series.term->variable->shape == Shape::text) &&
                             series.term->kind() != Kind::opaque;
    if (may_be_cause && is_testable && !series.is_constant() && !series.has_nan() &&
        causes.size() < max_causes) {
      causes.push_back(&series);
    }
  }
  return causes;
}

class OutcomeFinder {
public:
  explicit OutcomeFinder(const View& view)
      : causes_(causes_in(view)), is_table_(view.point().kind == PointKind::table) {}

  void add_values(const Series& effect) {
    constexpr size_t share = 10;
    const RowSet present = presence_of(effect);
    const Values& values = effect.values;
    if (effect.type() == Type::address) {
      add(effect, relation(*effect.term, Op::equal, effect.term->literal(0)), present,
          [&](size_t row) { return values.at(row) == 0; });
      add(effect, relation(*effect.term, Op::not_equal, effect.term->literal(0)), present,
          [&](size_t row) { return values.at(row) != 0; });
      return;
    }
    std::vector<Wide> chosen = effect.summary.set;
    if (!effect.summary.has_set()) {
      chosen = cases(common_values(present, share, [&](size_t row) { return values.at(row); }));
      add_plateaus(effect, chosen);
    }
    for (const Wide value : chosen) {
      add(effect, relation(*effect.term, Op::equal, effect.term->literal(value)), present,
          [&](size_t row) { return values.at(row) == value; });
    }
  }

  /// The effect as a cause plus a constant. Returns whether that cause is its own value on entry.
  bool add_copies(const Series& effect) {
    bool has_twin = false;
    for (const Series* cause : is_table_ ? std::vector<const Series*>() : causes_) {
      const bool is_same_variable = is_post_state_of(*effect.term, *cause->term);
      has_twin = has_twin || is_same_variable;
      if (!is_same_variable && (!are_comparable(effect, *cause) || effect.summary.has_set() ||
                                !cause->term->is_basic())) {
        continue;
      }
      const RowSet present = presence_of(effect) & presence_of(*cause);
      const auto step_in = [&](size_t row) {
        return effect.values.at(row) - cause->values.at(row);
      };
      for (const Wide step : cases(common_values(present, is_same_variable ? 20 : 5, step_in))) {
        if (step == 0 || effect.type() == Type::integer) {
          add(effect,
              step == 0 ? relation(*effect.term, Op::equal, *cause->term)
                        : make(Op::equal, {effect.expr(), plus(cause->expr(), step)}),
              present, [&](size_t row) { return step_in(row) == step; });
        }
      }
    }
    return has_twin;
  }

  std::vector<Outcome> take() { return std::move(outcomes_); }

private:
  /// Even a rare value is a case if the effect has it throughout one end of a cause's range.
  void add_plateaus(const Series& effect, std::vector<Wide>& values) const {
    constexpr size_t max_axes = 6;
    constexpr size_t least_length = 8;
    for (const Series* cause : std::span(causes_).first(std::min(causes_.size(), max_axes))) {
      if (cause == &effect || cause->summary.has_set() || cause->type() == Type::address) {
        continue;
      }
      std::vector<size_t> rows;
      (presence_of(effect) & presence_of(*cause)).for_each([&](size_t row) {
        rows.push_back(row);
      });
      for (const int direction : {1, -1}) {
        std::array<size_t, least_length> end{};
        std::ranges::partial_sort_copy(rows, end, [&](size_t a, size_t b) {
          return direction * cause->values.at(a) < direction * cause->values.at(b);
        });
        const auto is_level = [&](size_t row) {
          return effect.values.at(row) == effect.values.at(end[0]);
        };
        if (rows.size() > least_length && std::ranges::all_of(end, is_level) &&
            std::ranges::count(values, effect.values.at(end[0])) == 0) {
          values.push_back(effect.values.at(end[0]));
        }
      }
    }
  }

  template <typename Test>
  void add(const Series& effect, const Expr& claim, const RowSet& present, Test test) {
    const RowSet hits = present & RowSet(effect.values.size(), test);
    if (outcomes_.size() < max_outcomes && hits.count() >= least_rows && hits != present) {
      outcomes_.push_back({&effect, claim, hits, present.without(hits)});
    }
  }

  std::vector<const Series*> causes_;
  bool is_table_;
  std::vector<Outcome> outcomes_;
};

RowTest test_of(const Series& a, Op op, const Series* b, Wide constant) {
  const Values& x = a.values;
  const Values& y = b == nullptr ? x : b->values;
  const bool is_narrow =
      x.wide.empty() && y.wide.empty() && constant == static_cast<int64_t>(constant);
  const std::array passes{compare(op, -1, 0), compare(op, 0, 0), compare(op, 1, 0)};
  const auto rows_by = [&](auto left, auto right) {
    return RowSet(x.size(), [&](size_t row) {
      const size_t order = (left(row) >= right(row) ? 1 : 0) + (left(row) > right(row) ? 1 : 0);
      return (x.present[row] & y.present[row] & (passes[order] ? 1U : 0U)) != 0;
    });
  };
  if (!is_narrow) {
    return {&a, op, b, constant,
            rows_by([&](size_t row) { return x.at(row); },
                    [&](size_t row) { return b == nullptr ? constant : y.at(row); })};
  }
  const auto left = [&](size_t row) { return x.values[row]; };
  return {&a, op, b, constant,
          b == nullptr ? rows_by(left, [limit = static_cast<int64_t>(constant)](
                                           size_t /*row*/) { return limit; })
                       : rows_by(left, [&](size_t row) { return y.values[row]; })};
}

/// Adds the test and its opposite, unless they say nothing new.
void add_split(std::vector<RowTest>& tests, const Series& a, Op op, const Series* b,
               Wide constant) {
  RowTest test = test_of(a, op, b, constant);
  RowTest opposite = test;
  opposite.op = op == Op::equal ? Op::not_equal : op == Op::less ? Op::greater_equal : Op::greater;
  opposite.rows =
      (b == nullptr ? presence_of(a) : presence_of(a) & presence_of(*b)).without(test.rows);
  if (test.rows.count() > 0 && opposite.rows.count() > 0) {
    tests.push_back(std::move(test));
    tests.push_back(std::move(opposite));
  }
}

void add_value_tests(const View& view, const Series& cause, std::vector<RowTest>& tests) {
  // One value of a quantity is a case of its own only if it is very common.
  const size_t share = cause.term->kind() == Kind::integer ? 4 : 24;
  if (cause.type() == Type::address) {
    add_split(tests, cause, Op::equal, nullptr, 0);
    return;
  }
  const ValueSummary& summary = cause.summary;
  const std::vector<Wide> values =
      summary.has_set() ? summary.set : common_values(presence_of(cause), share, [&](size_t row) {
        return cause.values.at(row);
      });
  for (const Wide value : values) {
    add_split(tests, cause, Op::equal, nullptr, value);
  }
  if (cause.term->kind() != Kind::integer || summary.set.size() <= 2) {
    return;
  }
  std::vector<int64_t> limits = view.point().constants;
  limits.push_back(0);
  for (const int64_t limit : limits) {
    add_split(tests, cause, Op::less, nullptr, limit);
    add_split(tests, cause, Op::less_equal, nullptr, limit);
  }
}

} // namespace

Expr RowTest::expr() const {
  if (b != nullptr) {
    return make(op, {a->expr(), b->expr()});
  }
  const bool is_flag = a->term->kind() == Kind::boolean && op == Op::not_equal;
  return relation(*a->term, is_flag ? Op::equal : op,
                  a->term->literal(is_flag ? 1 - constant : constant));
}

std::vector<Outcome> outcomes_of(const View& view) {
  OutcomeFinder finder(view);
  for (const Series& effect : view.series) {
    if (!effect.is_input && !effect.is_constant() && !effect.has_nan() && effect.term->is_basic() &&
        effect.term->kind() != Kind::opaque) {
      // For a counter, the steps matter and the values do not.
      if (!finder.add_copies(effect) || effect.summary.has_set() ||
          effect.type() == Type::address) {
        finder.add_values(effect);
      }
    }
  }
  return finder.take();
}

std::vector<RowTest> tests_of(const View& view) {
  const std::vector<const Series*> causes = causes_in(view);
  std::vector<RowTest> tests;
  for (const Series* cause : causes) {
    add_value_tests(view, *cause, tests);
  }
  const size_t limit = tests.size() + max_pair_tests;
  for (size_t j = 0; j < causes.size(); ++j) {
    for (size_t i = 0; i < j && tests.size() < limit; ++i) {
      const Series& a = *causes[i];
      const Series& b = *causes[j];
      const bool is_ordered = a.term->kind() == Kind::integer || a.type() == Type::real;
      // Flags and codes are tested by their values.
      if (!are_comparable(a, b) ||
          (is_ordered && (a.summary.set.size() <= 3 || b.summary.set.size() <= 3))) {
        continue;
      }
      add_split(tests, a, Op::equal, &b, 0);
      if (is_ordered) {
        add_split(tests, a, Op::less, &b, 0);
        add_split(tests, a, Op::less_equal, &b, 0);
      }
    }
  }
  return tests;
}

std::vector<RowTest> thresholds_for(const View& view, const Outcome& outcome) {
  std::vector<RowTest> tests;
  for (const Series* cause : causes_in(view)) {
    if (cause->type() == Type::address || cause->term->kind() == Kind::character ||
        cause->summary.set.size() <= 3) {
      continue;
    }
    const RowSet present = presence_of(*cause);
    const auto range_in = [&](const RowSet& rows, Range window) {
      Range range;
      (rows & present).for_each([&](size_t row) {
        const Wide value = cause->values.at(row);
        if (value > window.least && value < window.greatest) {
          range = {std::min(range.least, value), std::max(range.greatest, value)};
        }
      });
      return range;
    };
    // Outside the other outcomes' range this outcome is certain, and outside its own range it is
    // ruled out.
    for (const auto& [inner, outer] :
         {std::pair(&outcome.misses, &outcome.hits), {&outcome.hits, &outcome.misses}}) {
      const Range core = range_in(*inner, {-beyond, beyond});
      const Range above = core.is_empty() ? core : range_in(*outer, {core.greatest, beyond});
      const Range below = core.is_empty() ? core : range_in(*outer, {-beyond, core.least});
      const bool is_certain = inner == &outcome.misses;
      if (!above.is_empty()) {
        tests.push_back(test_of(*cause, is_certain ? Op::greater : Op::less_equal, nullptr,
                                roundest_key(core.greatest, above.least - 1, cause->type())));
      }
      if (!below.is_empty()) {
        tests.push_back(test_of(*cause, is_certain ? Op::less : Op::greater_equal, nullptr,
                                roundest_key(below.greatest + 1, core.least, cause->type())));
      }
    }
  }

  return tests;
}

} // namespace tacit::inference
