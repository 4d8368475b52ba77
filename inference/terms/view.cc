#include "inference/terms/view.h"

#include "base/text.h"

#include <algorithm>
#include <cassert>
#include <map>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

using Role = Term::Role;

constexpr size_t max_conditional_series = 64;
constexpr size_t max_combined_series = 96;

uint64_t hash_of(const Values& values) {
  return hash_text(
      {reinterpret_cast<const char*>(values.values.data()), values.size() * sizeof(int64_t)});
}

/// Whether `earlier` can represent `later`, which then needs no series of its own.
bool stands_for(const View& view, const Series& earlier, const Series& later) {
  if (earlier.values != later.values || earlier.type() != later.type() || later.has_nan()) {
    return false;
  }
  if (view.terms.all) {
    return later.is_constant() || are_comparable(earlier, later);
  }
  // Constants that happen to be equal are each stated separately.
  return is_post_state_of(*earlier.term, *later.term) ||
         (!later.is_constant() && are_comparable(*earlier.term, *later.term) &&
          (view.terms.retention == Retention::complete || is_tracked(*earlier.term, *later.term)));
}

std::vector<std::pair<const Term*, bool>> terms_for(const View& view, const View* whole) {
  std::vector<std::pair<const Term*, bool>> terms;
  if (whole == nullptr) {
    for (const Term& term : view.terms.scalars) {
      terms.emplace_back(&term, term.is_input);
    }
    return terms;
  }
  for (const Series& series : whole->series) {
    if (!series.is_constant() && series.term->is_primary && terms.size() < max_conditional_series) {
      terms.emplace_back(series.term, series.is_input);
    }
  }
  return terms;
}

void add_pairs(View& view) {
  for (size_t i = 0; i < view.series.size(); ++i) {
    for (size_t j = i + 1; j < view.series.size(); ++j) {
      const Series& a = view.series[i];
      const Series& b = view.series[j];
      const bool varies = view.terms.all ? !a.is_constant() || !b.is_constant()
                                         : !a.is_constant() && !b.is_constant();
      const bool is_same_variable = is_post_state_of(*a.term, *b.term);
      const bool is_informative =
          (varies || is_same_variable) && view.wants(a.is_input && b.is_input);
      const bool takes_any_pair = view.terms.all && view.terms.retention == Retention::complete;
      if (is_informative && are_comparable(a, b) &&
          (takes_any_pair || is_tracked(*a.term, *b.term))) {
        Pair pair{&a, &b, {}, j < max_combined_series || is_same_variable || view.terms.all};
        pair.summary.add({a.values, a.summary.range}, {b.values, b.summary.range}, a.type());
        if (!pair.summary.difference.is_empty()) {
          view.pairs.push_back(pair);
        }
      }
    }
  }
}

} // namespace

Values select_rows(const Values& from, std::span<const uint32_t> rows) {
  assert(std::ranges::is_sorted(rows) && (rows.empty() || rows.back() < from.size()) &&
         "the rows must be an ordered subset");
  if (rows.size() == from.size()) {
    return from;
  }
  Values to{std::vector<uint8_t>(rows.size()), std::vector<int64_t>(rows.size())};
  for (size_t i = 0; i < rows.size(); ++i) {
    to.present[i] = from.present[rows[i]];
    to.values[i] = from.values[rows[i]];
  }
  for (size_t i = 0; i < rows.size() && !from.wide.empty(); ++i) {
    to.wide.push_back(from.wide[rows[i]]);
  }
  if (std::ranges::equal(to.wide, to.values)) {
    to.wide.clear();
  }
  return to;
}

bool is_tracked(const Term& a, const Term& b) {
  // Two derived values are often related by accident, unless they are elements that are swapped.
  const bool are_swapped = a.role == Role::element && b.role == Role::element &&
                           !are_same(a.expr->operands[1], b.expr->operands[1]) &&
                           a.variable->original != b.variable->original &&
                           a.variable->path == b.variable->path;
  const bool finds_extreme = a.role == Role::element && is_result(a.expr->operands[1]) &&
                             a.column == b.column && b.role != Role::element;
  if ((a.role == Role::size && b.kind() == Kind::character) ||
      (b.role == Role::size && a.kind() == Kind::character)) {
    return false;
  }
  return (a.is_basic() || b.is_basic() || are_swapped || finds_extreme) && are_comparable(a, b);
}

bool are_comparable(const Series& a, const Series& b) {
  return are_comparable(*a.term, *b.term) ||
         ((a.is_comparable_to_any || b.is_comparable_to_any) && a.type() == b.type());
}

void summarize(View& view, std::span<const Values> values, const View* whole) {
  assert(values.size() == view.terms.scalars.size() && "each term needs its values");
  assert(view.series.empty() && "a view is summarised once");
  assert((whole == nullptr) == (view.premise == View::Premise::none) &&
         "a view with a premise takes its terms from the whole view");
  const std::vector<std::pair<const Term*, bool>> terms = terms_for(view, whole);
  // Pairs and equalities point into this vector.
  view.series.reserve(terms.size());
  std::multimap<uint64_t, Series*> by_hash;
  const bool relates = view.terms.retention != Retention::mixed || is_shared(view.point().kind);
  const auto values_of = [&](const Term& term) {
    return select_rows(values[static_cast<size_t>(&term - view.terms.scalars.data())], view.rows);
  };
  for (const auto& [term, is_input] : terms) {
    Series series{term, values_of(*term), {}, is_input};
    series.summary.add(series.values, series.type());
    if (series.summary.range.is_empty()) {
      continue;
    }
    const uint64_t hash = hash_of(series.values);
    const auto [first, last] = by_hash.equal_range(hash);
    const auto leader = std::find_if(first, last, [&](const auto& each) {
      return relates && stands_for(view, *each.second, series);
    });
    if (leader == last) {
      by_hash.emplace(hash, &view.series.emplace_back(std::move(series)));
      continue;
    }
    const Term* first_term = leader->second->term;
    const auto twin = std::ranges::find_if(view.equals, [&](const auto& each) {
      return each.first == first_term && is_post_state_of(*each.second, *term);
    });
    if (twin != view.equals.end()) {
      view.equals.emplace_back(twin->second, term);
    } else if (view.terms.all || is_tracked(*first_term, *term)) {
      view.equals.emplace_back(first_term, term);
    }
    leader->second->is_input = leader->second->is_input || is_input;
    leader->second->is_comparable_to_any =
        leader->second->is_comparable_to_any ||
        (view.terms.all && view.terms.retention == Retention::complete &&
         leader->second->term->group != term->group);
  }
  // An equality between two values that the function leaves alone is one between its inputs.
  std::erase_if(view.equals, [&](const auto& each) {
    const auto is_input = [&](const Term* term) {
      return term->is_input || std::ranges::any_of(terms, [&](const auto& other) {
               return (other.first == term && other.second) ||
                      (is_post_state_of(*term, *other.first) &&
                       values_of(*term) == values_of(*other.first));
             });
    };
    return !is_post_state_of(*each.first, *each.second) &&
           !view.wants(is_input(each.first) && is_input(each.second));
  });
  if (relates) {
    add_pairs(view);
  }
}

} // namespace tacit::inference
