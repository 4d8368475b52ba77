// A failing run has many odd traits, and shares only a few with the next. So its own score says
// nothing of where to draw the line. That is drawn by the scores of passing runs that were left
// out.
#include "triage/classifier.h"

#include <linear.h>

#include <algorithm>
#include <cmath>

namespace tacit::triage {

namespace {

double score_of(const Traits& run, const Traits& weights) {
  double score = 0;
  for (const auto& [trait, value] : run) {
    const auto weight = weights.find(trait);
    score += weight == weights.end() ? 0 : weight->second * value;
  }
  return score;
}

Traits fit(const std::vector<const Traits*>& passing, std::span<const Traits> failing) {
  // Only what some failing run has can speak for failure.
  std::map<Trait, int> numbers;
  std::vector<const Traits*> runs;
  for (const Traits& run : failing) {
    runs.push_back(&run);
    std::ranges::for_each(run, [&](const auto& each) { numbers[each.first]; });
  }
  runs.insert(runs.end(), passing.begin(), passing.end());
  int count = 0;
  std::ranges::for_each(numbers, [&](auto& each) { each.second = ++count; });
  // A trait of the fault's is one that the failing runs share.
  const auto scale_of = [&](const Trait& trait) {
    const auto sharing =
        std::ranges::count_if(failing, [&](const Traits& run) { return run.contains(trait); });
    return std::pow(static_cast<double>(sharing) / static_cast<double>(failing.size()), 2);
  };
  std::vector<std::vector<feature_node>> rows(runs.size());
  std::vector<feature_node*> starts;
  std::vector<double> labels;
  for (size_t i = 0; i < runs.size(); ++i) {
    for (const auto& [trait, value] : *runs[i]) {
      if (const auto number = numbers.find(trait); number != numbers.end()) {
        rows[i].push_back({number->second, value * scale_of(trait)});
      }
    }
    rows[i].insert(rows[i].end(), {{count + 1, 1}, {-1, 0}});
    starts.push_back(rows[i].data());
    labels.push_back(i < failing.size() ? 1 : -1);
  }
  int rare_label = 1;
  double its_weight = static_cast<double>(passing.size()) / static_cast<double>(failing.size());
  const problem data{static_cast<int>(runs.size()), count + 1, labels.data(), starts.data(), 1};
  const parameter settings{L2R_LR, 0.001, 1, 1, &rare_label, &its_weight};
  set_print_string_function([](const char* /*text*/) {});
  model* fitted = train(&data, &settings);
  Traits weights;
  for (const auto& [trait, number] : numbers) {
    weights[trait] = scale_of(trait) *
                     std::max(0.0, get_decfun_coef(fitted, number, fitted->label[0] == 1 ? 0 : 1));
  }
  free_and_destroy_model(&fitted);
  return weights;
}

std::vector<double> sorted_scores(std::span<const Traits> runs, const Traits& weights) {
  std::vector<double> scores(runs.size());
  std::ranges::transform(runs, scores.begin(),
                         [&](const Traits& run) { return score_of(run, weights); });
  std::ranges::sort(scores);
  return scores;
}

} // namespace

Classifier::Classifier(std::span<const Traits> passing, std::span<const Traits> failing,
                       std::span<const Traits> unlabelled) {
  constexpr size_t folds = 10;
  constexpr double margin = 0.02;
  constexpr double usual = 0.95;
  const auto outside = [&](size_t fold) {
    std::vector<const Traits*> runs;
    for (size_t i = 0; i < passing.size(); ++i) {
      if (i % folds != fold || passing.size() == 1) {
        runs.push_back(&passing[i]);
      }
    }
    return runs;
  };
  weights_ = fit(outside(folds), failing);
  std::vector<double> scores;
  for (size_t fold = 0; fold < std::min(folds, passing.size()); ++fold) {
    const Traits weights = fit(outside(fold), failing);
    for (size_t i = fold; i < passing.size(); i += folds) {
      scores.push_back(score_of(passing[i], weights));
    }
  }
  std::ranges::sort(scores);
  const double high = scores[static_cast<size_t>(usual * static_cast<double>(scores.size() - 1))];
  spread_ = std::max(margin / 4, (high - scores[scores.size() / 2]) / 2);
  threshold_ = high + margin;
  // A few passing runs place it roughly. If the labelled runs are a fair sample, about as large a
  // share of the others fails. Where they are not, a run that is much like a failing one still
  // counts.
  if (!unlabelled.empty()) {
    constexpr double much_like = 0.25;
    const size_t expected =
        (unlabelled.size() * failing.size()) / (passing.size() + failing.size());
    const double of_the_rest =
        sorted_scores(unlabelled, weights_)[unlabelled.size() - 1 - expected];
    threshold_ = std::max(threshold_, std::min(of_the_rest + margin,
                                               much_like * sorted_scores(failing, weights_)[0]));
  }
}

double Classifier::probability_of_failure(const Traits& run) const {
  return 1 / (1 + std::exp((threshold_ - score_of(run, weights_)) / spread_));
}

} // namespace tacit::triage
