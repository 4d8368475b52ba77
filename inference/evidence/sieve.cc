// A run may have millions of rows at a point, and the families read only summaries of them: ranges,
// sets, strides, differences, hulls, and whether a conjecture held. Each summary changes only a few
// times, so the sieve keeps them all up to date, and lets a row through when it changes one.
//
// Lines with a premise need the summaries of the rows that meet it. Rows are grouped into classes
// by the premises that they meet, and each class is a Part with its own summaries. The witnesses of
// classes also serve for any union of them, so a row is summarised once, not once for each premise.
#include "inference/evidence/sieve.h"

#include "inference/families/families.h"
#include "inference/terms/hull.h"
#include "inference/terms/link_claims.h"
#include "inference/terms/premises.h"
#include "trace/model/measures.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <mutex>
#include <numeric>

namespace tacit::inference {

using namespace spec;
using namespace trace;

/// What is summarised. It depends on the schema alone, so that all runs are thinned alike.
struct Sieve::Plan {
  struct Scope {
    std::vector<size_t> terms;
    std::vector<std::pair<size_t, size_t>> pairs;
    std::vector<std::vector<size_t>> hulls;
  };

  Terms terms;
  std::vector<Premise> premises;
  Candidates conjectures;
  Scope whole;
  Scope conditional;
  std::map<const Node*, Condition> lowered;
  std::vector<std::pair<size_t, size_t>> twins;

  /// Whether a premise is tried with every term, so that the classes of rows cover the whole too.
  [[nodiscard]] bool is_narrow() const { return whole.terms.size() == conditional.terms.size(); }

  void fill(Scope& scope, bool is_conditional) const {
    std::vector<const Term*> linear;
    for (size_t i = 0; i < terms.scalars.size(); ++i) {
      const Term& term = terms.scalars[i];
      if (is_conditional && !term.is_primary) {
        continue;
      }
      for (const size_t j : scope.terms) {
        if (is_tracked(terms.scalars[j], term)) {
          scope.pairs.emplace_back(j, i);
        }
      }
      scope.terms.push_back(i);
      if (term.is_linear) {
        linear.push_back(&term);
      }
    }
    for (std::vector<size_t> group : linear_groups(linear)) {
      for (size_t& member : group) {
        member = static_cast<size_t>(linear[member] - terms.scalars.data());
      }
      scope.hulls.push_back(std::move(group));
    }
  }
};

/// A block, with each term and condition evaluated once.
class Sieve::Evaluated {
public:
  Evaluated(const Plan& plan, const Block& block) : plan_(plan), block_(block) {
    for (const Term& term : plan.terms.scalars) {
      values.push_back(keys_of(term, block));
    }
  }

  [[nodiscard]] size_t rows() const { return block_.rows(); }

  const std::vector<Truth>& truths(const Expr& condition) {
    std::vector<Truth>& known = truths_[condition.get()];
    return known.empty() ? known = plan_.lowered.at(condition.get()).truths(block_) : known;
  }

  std::vector<Values> values;

private:
  const Plan& plan_;
  const Block& block_;
  std::map<const Node*, std::vector<Truth>> truths_;
};

/// The summaries of all the rows, or of those that meet some premises.
class Sieve::Part {
public:
  Part(const Plan& plan, bool is_conditional)
      : plan_(&plan), scope_(is_conditional ? &plan.conditional : &plan.whole),
        is_conditional_(is_conditional), values_(plan.terms.scalars.size()),
        pairs_(scope_->pairs.size()), hulls_(scope_->hulls.size()) {}

  /// Adds some of the block's rows, which are sorted.
  void add(Evaluated& block, std::span<const uint32_t> rows, Witnesses& witnesses) {
    try_conjectures(block, rows, witnesses);
    if (rows.size() == block.rows()) {
      add(block.values, witnesses);
      return;
    }
    std::vector<Values> selected(block.values.size());
    for (const size_t term : scope_->terms) {
      selected[term] = select_rows(block.values[term], rows);
    }
    Witnesses among;
    add(selected, among);
    std::ranges::transform(among, std::back_inserter(witnesses),
                           [&](uint32_t index) { return rows[index]; });
  }

private:
  /// One for each set of terms that are present together.
  using Hulls = std::map<uint64_t, Hull>;

  struct Seen {
    bool held = false;
    bool met_hard_case = false;
    bool violated = false;
    bool operator==(const Seen&) const = default;
  };

  void add(std::span<const Values> values, Witnesses& witnesses) {
    std::vector<Range> ranges(values.size());
    for (const size_t term : scope_->terms) {
      ranges[term] = values_[term].add(values[term], plan_->terms.scalars[term].type(), &witnesses);
    }
    for (size_t i = 0; i < pairs_.size(); ++i) {
      const auto [a, b] = scope_->pairs[i];
      pairs_[i].add({values[a], ranges[a]}, {values[b], ranges[b]}, plan_->terms.scalars[a].type(),
                    &witnesses);
    }
    for (size_t i = 0; i < hulls_.size(); ++i) {
      add_to_hulls(scope_->hulls[i], hulls_[i], values, witnesses);
    }
  }

  /// Keeps the first row among `rows` that agrees with a conjecture, and the first that refutes it.
  void try_conjectures(Evaluated& block, std::span<const uint32_t> rows, Witnesses& witnesses) {
    seen_.resize(plan_->conjectures.size());
    for (size_t i = 0; i < seen_.size(); ++i) {
      const Candidate& candidate = plan_->conjectures[i];
      if (seen_[i].violated || (is_conditional_ && !is_worth_a_premise(candidate))) {
        continue;
      }
      const std::vector<Truth>& truths = block.truths(candidate.claim);
      const bool is_known =
          seen_[i].held && (seen_[i].met_hard_case || candidate.hard_cases.empty());
      if (is_known && count_truths(truths).violated == 0) {
        continue;
      }
      const std::vector<Truth>& hard = candidate.hard_cases.empty() || seen_[i].met_hard_case
                                           ? truths
                                           : block.truths(candidate.hard_cases[0]);
      for (size_t k = 0; k < rows.size() && !seen_[i].violated; ++k) {
        const Seen before = seen_[i];
        const Truth truth = truths[rows[k]];
        seen_[i] = {before.held || truth == Truth::held,
                    before.met_hard_case || hard[rows[k]] == Truth::held, truth == Truth::violated};
        if (seen_[i] != before) {
          witnesses.push_back(rows[k]);
        }
      }
    }
  }

  void add_to_hulls(const std::vector<size_t>& axes, Hulls& hulls, std::span<const Values> values,
                    Witnesses& witnesses) const {
    std::vector<Wide> point(axes.size());
    std::vector<Wide> previous;
    auto hull = hulls.end();
    for (uint32_t row = 0; row < values[axes[0]].size(); ++row) {
      uint64_t pattern = 0;
      for (size_t i = 0; i < axes.size(); ++i) {
        pattern = pattern << 1U | values[axes[i]].present[row];
        point[i] = values[axes[i]].at(row);
      }
      if (hull == hulls.end() || hull->first != pattern) {
        hull = hulls.find(pattern);
        previous.clear();
      }
      if (hull == hulls.end()) {
        hull =
            hulls
                .emplace(pattern,
                         monomials_of(axes.size(),
                                      is_conditional_ ? 1 : degree_for(plan_->terms, axes.size())))
                .first;
      }
      if (hull->second.has_equations() && point != previous && hull->second.add(point)) {
        witnesses.push_back(row);
      }
      previous = point;
      if (row == 0 && is_settled(hull->second, axes, values)) {
        return;
      }
    }
  }

  /// Whether the other rows go to the first one's hull, and have nothing to add to it.
  static bool is_settled(Hull& hull, const std::vector<size_t>& axes,
                         std::span<const Values> values) {
    std::vector<const Values*> columns;
    for (const size_t axis : axes) {
      const std::vector<uint8_t>& present = columns.emplace_back(&values[axis])->present;
      if (!std::equal(present.data() + 1, present.data() + present.size(), present.data())) {
        return false;
      }
    }
    return hull.surely_holds_on(columns);
  }

  const Plan* plan_;
  const Plan::Scope* scope_;
  bool is_conditional_;
  std::vector<ValueSummary> values_;
  std::vector<PairSummary> pairs_;
  std::vector<Hulls> hulls_;
  std::vector<Seen> seen_;
};

std::shared_ptr<const Sieve::Plan> Sieve::plan_for(const PointPtr& point) {
  static std::mutex mutex;
  static std::map<uint64_t, std::shared_ptr<const Plan>> plans;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const Plan>& known = plans[point->identity];
  if (known == nullptr) {
    // Which fields of a type meet is only known once all its functions have been seen.
    Point open = *point;
    for (Variable& variable :
         is_shared(open.kind) ? std::span(open.variables) : std::span<Variable>()) {
      variable.group = variable.size_group = any_group;
    }
    auto plan = std::make_shared<Plan>(
        Plan{terms_of(share(std::move(open)), Retention::thinned, nullptr, false)});
    plan->premises = premises_from_schema(plan->terms);
    assert(plan->premises.size() <= std::numeric_limits<Premises>::digits &&
           "each premise has a bit");
    plan->conjectures = conjecture(plan->terms);
    for (const LinkClaim& claim :
         is_walk(*point) ? link_claims(*point) : std::vector<LinkClaim>()) {
      std::ranges::copy(claim.wordings, std::back_inserter(plan->conjectures));
    }
    const auto lower = [&](const Expr& each) { plan->lowered.try_emplace(each.get(), each); };
    for (const Premise& premise : plan->premises) {
      lower(premise.condition);
    }
    for (const Candidate& candidate : plan->conjectures) {
      lower(candidate.claim);
      std::ranges::for_each(candidate.hard_cases, lower);
    }
    for (size_t column = 0; column < point->variables.size(); ++column) {
      const std::optional<size_t> before = point->find(point->variables[column].path, true);
      if (before && *before != column) {
        plan->twins.emplace_back(column, *before);
      }
    }
    plan->fill(plan->whole, false);
    plan->fill(plan->conditional, true);
    known = plan;
  }
  return known;
}

Sieve::Sieve(const PointPtr& point)
    : plan_(plan_for(point)), unchanged_(plan_->twins), cut_short_(point->variables.size()) {}

Sieve::~Sieve() = default;

Sieve::Part& Sieve::part(std::map<Premises, std::unique_ptr<Part>>& parts, Premises key,
                         bool is_conditional) {
  std::unique_ptr<Part>& found = parts[key];
  return found != nullptr ? *found : *(found = std::make_unique<Part>(*plan_, is_conditional));
}

// Summaries merge, so the witnesses of some classes of rows also stand for any union of them. A row
// is in one class, by the premises that it meets, however many those are.
std::vector<uint32_t> Sieve::add_by_class(Evaluated& block, Witnesses& witnesses) {
  constexpr size_t max_classes = 24;
  constexpr size_t least_rows = 64;
  std::vector<uint32_t> all(block.rows());
  std::iota(all.begin(), all.end(), 0);

  // Most premises go one way in a whole block, and only the others are looked at row by row.
  Premises common = 0;
  std::vector<std::pair<Premises, const Truth*>> mixed;
  for (size_t i = 0; i < plan_->premises.size(); ++i) {
    const std::vector<Truth>& truths = block.truths(plan_->premises[i].condition);
    const uint64_t held = count_truths(truths).held;
    common |= held == all.size() ? Premises{1} << i : 0;
    if (held != 0 && held != all.size()) {
      mixed.emplace_back(Premises{1} << i, truths.data());
    }
  }
  std::map<Premises, std::vector<uint32_t>> classes;
  if (mixed.empty()) {
    classes[common].swap(all);
  }
  for (const uint32_t row : all) {
    Premises met = common;
    for (const auto& [bit, truths] : mixed) {
      met |= truths[row] == Truth::held ? bit : 0;
    }
    classes[met].push_back(row);
  }

  std::vector<uint32_t> rest;
  for (const auto& [met, rows] : classes) {
    if (rows.size() >= least_rows && (classes_.size() < max_classes || classes_.contains(met))) {
      part(classes_, met, !plan_->is_narrow()).add(block, rows, witnesses);
    } else {
      rest.insert(rest.end(), rows.begin(), rows.end());
    }
  }
  std::ranges::sort(rest);
  return rest;
}

void Sieve::add_first_changes(const Block& block, Witnesses& witnesses) {
  std::erase_if(unchanged_, [&](const std::pair<size_t, size_t>& twins) {
    const std::optional<size_t> row =
        first_change(block.columns[twins.first], block.columns[twins.second]);
    if (row) {
      witnesses.push_back(static_cast<uint32_t>(*row));
    }
    return row.has_value();
  });
}

Witnesses Sieve::add(const Block& block) {
  Evaluated evaluated(*plan_, block);
  Witnesses witnesses;
  const std::vector<uint32_t> rest = add_by_class(evaluated, witnesses);

  std::vector<uint32_t> rows = rest;
  if (!plan_->is_narrow()) {
    rows.resize(block.rows());
    std::iota(rows.begin(), rows.end(), 0);
  }
  if (!rows.empty()) {
    part(parts_, 0, false).add(evaluated, rows, witnesses);
  }
  for (size_t i = 0; i < plan_->premises.size() && !rest.empty(); ++i) {
    const std::vector<Truth>& met = evaluated.truths(plan_->premises[i].condition);
    rows.clear();
    std::ranges::copy_if(rest, std::back_inserter(rows),
                         [&](uint32_t row) { return met[row] == Truth::held; });
    if (!rows.empty()) {
      part(parts_, Premises{1} << i, true).add(evaluated, rows, witnesses);
    }
  }

  for (size_t index = 0; index < block.columns.size(); ++index) {
    const Column& column = block.columns[index];
    for (uint32_t row = 0; row < column.starts.size(); ++row) {
      const uint8_t way = column.presence[row] != Presence::too_long ? 0
                          : column.values[row] == 0                  ? 1
                                                                     : 2;
      if ((way & ~cut_short_[index]) != 0) {
        witnesses.push_back(row);
      }
      cut_short_[index] |= way;
    }
  }
  add_first_changes(block, witnesses);
  std::ranges::sort(witnesses);
  witnesses.erase(std::unique(witnesses.begin(), witnesses.end()), witnesses.end());
  return witnesses;
}

} // namespace tacit::inference
