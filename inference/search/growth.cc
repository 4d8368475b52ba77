#include "inference/search/growth.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;

Training smaller_runs(const Training& training, std::span<const uint64_t> sizes, size_t rows) {
  std::vector<const Samples::Visit*> visits = training.visits;
  std::ranges::stable_sort(visits, {}, [&](const auto* visit) { return sizes[visit->run]; });
  visits.resize((2 * visits.size() + 1) / 3);
  return {std::move(visits), rows};
}

Growth::Growth(const Candidates& candidates, Judge& judge, const Training& smaller,
               const Training& all)
    : was_tried_(true) {
  for (const Candidate& candidate : candidates) {
    const RowSet broken = judge.rows_breaking(candidate);
    if (broken.common(smaller.rows) > 0 || judge.support(candidate, smaller).is_chance) {
      continue;
    }
    if (broken.common(all.rows) == 0) {
      survivors_.insert(candidate.whole());
    } else {
      refuted_.push_back(columns_of(candidate.claim));
    }
  }
}

size_t Growth::refuted_lines_on(std::span<const size_t> columns) const {
  return static_cast<size_t>(std::ranges::count_if(refuted_, [&](const std::vector<size_t>& each) {
    return std::ranges::find_first_of(each, columns) != each.end();
  }));
}

} // namespace tacit::inference
