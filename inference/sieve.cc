#include "inference/sieve.h"

#include "inference/families.h"
#include "inference/hull.h"
#include "inference/premises.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

namespace tacit {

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

  void fill(Scope& scope, bool is_conditional) const {
    std::vector<const Term*> linear;
    for (size_t i = 0; i < terms.scalars.size(); ++i) {
      const Term& term = terms.scalars[i];
      if (is_conditional && !term.is_near) {
        continue;
      }
      for (const size_t j : scope.terms) {
        if (is_tracked(terms.scalars[j], term)) {
          scope.pairs.emplace_back(j, i);
        }
      }
      scope.terms.push_back(i);
      linear.insert(linear.end(), term.is_linear ? 1 : 0, &term);
    }
    for (std::vector<size_t> group : linear_groups(linear)) {
      for (size_t& member : group) {
        member = static_cast<size_t>(linear[member] - terms.scalars.data());
      }
      scope.hulls.push_back(std::move(group));
    }
  }
};

/// The summaries of the rows that meet one premise.
class Sieve::Part {
public:
  Part(const Plan& plan, bool is_conditional)
      : plan_(&plan), scope_(is_conditional ? &plan.conditional : &plan.whole),
        is_conditional_(is_conditional), values_(plan.terms.scalars.size()),
        pairs_(scope_->pairs.size()), hulls_(scope_->hulls.size()) {}

  void add(std::span<const Values> values, Witnesses& witnesses) {
    std::vector<Range> ranges(values.size());
    for (const size_t term : scope_->terms) {
      values_[term].add(values[term], plan_->terms.scalars[term].type(), &witnesses);
      ranges[term] = extremes_of(values[term]);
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
  template <typename TruthsOf>
  void try_conjectures(std::span<const uint32_t> rows, TruthsOf truths_of, Witnesses& witnesses) {
    seen_.resize(plan_->conjectures.size());
    for (size_t i = 0; i < seen_.size(); ++i) {
      const Candidate& candidate = plan_->conjectures[i];
      if (seen_[i].violated || (is_conditional_ && !is_worth_a_premise(candidate))) {
        continue;
      }
      const std::vector<Truth>& truths = truths_of(candidate.claim);
      const std::vector<Truth>& telling = candidate.landmarks.empty() || seen_[i].telling
                                              ? truths
                                              : truths_of(candidate.landmarks[0]);
      for (size_t k = 0; k < rows.size() && !seen_[i].violated; ++k) {
        const Seen before = seen_[i];
        const Truth truth = truths[rows[k]];
        seen_[i] = {before.held || truth == Truth::held,
                    before.telling || telling[rows[k]] == Truth::held, truth == Truth::violated};
        witnesses.insert(witnesses.end(), seen_[i] == before ? 0 : 1, rows[k]);
      }
    }
  }

private:
  /// One for each set of terms that are present together.
  using Hulls = std::map<uint64_t, Hull>;
  struct Seen {
    bool held = false;
    bool telling = false;
    bool violated = false;
    bool operator==(const Seen&) const = default;
  };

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
    }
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
        Plan{terms_of(share(std::move(open)), Reach::thinned, nullptr, false)});
    plan->premises = premises_from_schema(plan->terms);
    plan->conjectures = conjecture(plan->terms);
    plan->fill(plan->whole, false);
    plan->fill(plan->conditional, true);
    known = plan;
  }
  return known;
}

Sieve::Sieve(const PointPtr& point) : plan_(plan_for(point)), cut_short_(point->variables.size()) {
  for (size_t i = 0; i <= plan_->premises.size(); ++i) {
    parts_.emplace_back(*plan_, i > 0);
  }
}

Sieve::~Sieve() = default;

Witnesses Sieve::add(const Block& block) {
  std::vector<Values> values;
  for (const Term& term : plan_->terms.scalars) {
    values.push_back(keys_of(term, block));
  }
  std::map<const Node*, std::vector<Truth>> known;
  const auto truths_of = [&](const Expr& claim) -> const std::vector<Truth>& {
    std::vector<Truth>& truths = known[claim.get()];
    return truths.empty() ? truths = evaluate_condition(claim, block) : truths;
  };
  Witnesses witnesses;
  std::vector<uint32_t> rows(block.rows());
  std::iota(rows.begin(), rows.end(), 0);
  parts_[0].add(values, witnesses);
  parts_[0].try_conjectures(rows, truths_of, witnesses);
  std::vector<Values> selected(values.size());
  for (size_t i = 0; i < plan_->premises.size(); ++i) {
    const std::vector<Truth>& met = truths_of(plan_->premises[i].condition);
    rows.clear();
    for (uint32_t row = 0; row < met.size(); ++row) {
      if (met[row] == Truth::held) {
        rows.push_back(row);
      }
    }
    if (rows.empty()) {
      continue;
    }
    for (const size_t term : plan_->conditional.terms) {
      selected[term] = select_rows(values[term], rows);
    }
    Witnesses among;
    parts_[i + 1].add(selected, among);
    std::ranges::transform(among, std::back_inserter(witnesses),
                           [&](uint32_t index) { return rows[index]; });
    parts_[i + 1].try_conjectures(rows, truths_of, witnesses);
  }
  for (size_t index = 0; index < block.columns.size(); ++index) {
    const Column& column = block.columns[index];
    for (uint32_t row = 0; row < column.starts.size(); ++row) {
      const uint8_t way = column.presence[row] != Presence::too_long ? 0
                          : column.values[row] == 0                  ? 1
                                                                     : 2;
      witnesses.insert(witnesses.end(), (way & ~cut_short_[index]) != 0 ? 1 : 0, row);
      cut_short_[index] |= way;
    }
  }
  std::ranges::sort(witnesses);
  witnesses.erase(std::unique(witnesses.begin(), witnesses.end()), witnesses.end());
  return witnesses;
}

} // namespace tacit
