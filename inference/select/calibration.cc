// This is conformal prediction. A new run's alarm score is as likely to fall in any one of the
// n + 1 gaps between those of n runs like it. So with the k-th highest score as the threshold, it
// raises an alarm with an expected probability of k / (n + 1).
//
// To measure the whole procedure, each fold is then judged by a threshold from the other folds.
#include "inference/select/calibration.h"

#include "base/binomial.h"
#include "inference/evidence/samples.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace tacit::inference {

using namespace base;

namespace {

double threshold_for(std::vector<double> alarms, double budget) {
  std::ranges::sort(alarms, std::greater());
  const auto rank = static_cast<size_t>(budget * static_cast<double>(alarms.size() + 1) + 1e-9);
  return rank > alarms.size() || alarms.empty() ? 0 : alarms[std::max<size_t>(rank, 1) - 1];
}

} // namespace

double as_from_all_runs(double score, size_t run, size_t runs) {
  assert(run < runs && "runs are numbered from 0");
  const size_t left_out = (runs - fold_of(run) + fold_count - 1) / fold_count;
  return left_out >= runs || score == 0
             ? score
             : score * static_cast<double>(runs) / static_cast<double>(runs - left_out) + 1e-9;
}

Calibration calibrate(std::span<const double> alarms, double budget) {
  assert(std::ranges::none_of(alarms, [](double score) { return score < 0; }) &&
         "0 stands for no alarm, and so is the least score");
  Calibration result{.threshold = threshold_for({alarms.begin(), alarms.end()}, budget)};
  const auto runs = static_cast<double>(alarms.size());
  if (budget * (runs + 1) < 1) {
    result.runs_needed = static_cast<size_t>(std::ceil(1 / budget - 1 - 1e-9));
  }
  if (alarms.size() < 2) {
    return result;
  }
  size_t raised = 0;
  for (size_t fold = 0; fold < fold_count; ++fold) {
    std::vector<double> others;
    for (size_t run = 0; run < alarms.size(); ++run) {
      if (fold_of(run) != fold) {
        others.push_back(alarms[run]);
      }
    }
    const double threshold = threshold_for(others, budget);
    for (size_t run = fold; run < alarms.size(); run += fold_count) {
      raised += alarms[run] > threshold ? 1 : 0;
    }
  }
  // Even if no run raised an alarm, the next run is as likely as any other to be the most unusual.
  const double estimate = std::max(static_cast<double>(raised) / runs, 1 / (runs + 1));
  result.false_alarms = {budget, estimate, upper_bound_on_rate(raised, alarms.size())};
  return result;
}

} // namespace tacit::inference
