#include "inference/search/growth.h"

#include <algorithm>
#include <cassert>

namespace tacit::inference {

using namespace spec;

bool needs_trial_on_growth(const Candidate& candidate) {
  return !candidate.is_in_code && candidate.topic != Topic::modifies &&
         candidate.reason == Reason::samples;
}

Training smaller_runs(const Training& training, std::span<const uint64_t> sizes, size_t rows) {
  std::vector<const Samples::Visit*> visits = training.visits;
  std::ranges::stable_sort(visits, {}, [&](const auto* visit) { return sizes[visit->run]; });
  visits.resize((2 * visits.size() + 1) / 3);
  return {std::move(visits), rows};
}

Growth::Growth(const Candidates& candidates, CandidateTester& tester, const Training& smaller,
               const Training& all)
    : was_tried_(true) {
  assert(smaller.rows.common(all.rows) == smaller.rows.count() &&
         "the smaller runs are some of all");
  for (const Candidate& candidate : candidates) {
    const RowSet broken = tester.rows_breaking(candidate);
    if (broken.common(smaller.rows) > 0 || tester.support(candidate, smaller).is_chance) {
      continue;
    }
    if (broken.common(all.rows) == 0) {
      survivors_.insert(candidate.whole());
    } else {
      std::ranges::copy(columns_of(candidate.claim), std::inserter(refuted_, refuted_.end()));
    }
  }
}

bool Growth::has_found(const Candidate& candidate) const {
  return !was_tried_ || survivors_.contains(candidate.whole());
}

bool Growth::casts_doubt_on(const Candidate& candidate, CandidateTester& tester,
                            const Training& all) const {
  constexpr size_t many_combinations = 64;
  const std::vector<size_t> columns = columns_of(candidate.claim);
  return candidate.claim->op != Op::calls &&
         std::ranges::any_of(columns, [&](size_t column) { return refuted_.contains(column); }) &&
         tester.distinct_values(columns, tester.rows_testing(candidate) & all.rows,
                                many_combinations) < many_combinations;
}

} // namespace tacit::inference
