// Invariants are inferred from the passing runs, and each is a feature: whether a run breaks it.
// The classifier is Bayes's rule on the one broken line that speaks most for failure, because lines
// that break together are far from independent.
#include "triage/explain.h"

#include "base/error.h"
#include "base/text.h"
#include "triage/subsets.h"

namespace tacit::triage {

using namespace base;
using namespace checker;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t folds = 3;
/// Generous, because a labelled failure will tell which of the lines matter.
constexpr double budget = 0.1;

size_t fold_of_run(size_t index) {
  return index % folds;
}

/// The chance that a new passing run breaks it. The budget covers all the enforced lines together.
double chance_of_breaking(const Invariant& line) {
  return (line.enforced                   ? 0.1
          : line.grounds == Grounds::thin ? 1
                                          : 2) /
         static_cast<double>(line.runs + 4);
}

class Classifier {
public:
  Classifier(const Spec& spec, std::span<const RunReport* const> failing, size_t passing)
      : spec_(spec), failing_(static_cast<double>(failing.size())),
        odds_(failing_ / static_cast<double>(passing)) {
    for (const RunReport* run : failing) {
      std::ranges::for_each(run->violations, [&](const Violation& each) { ++breaks_[each.line]; });
    }
    const auto unexplained = std::ranges::count_if(
        failing, [&](const RunReport* run) { return run->violations.empty(); });
    of_silence_ = (static_cast<double>(unexplained) + 0.5) / (failing_ + 1);
  }

  [[nodiscard]] double probability(const RunReport& run) const {
    // A line that no labelled failure broke is one of many that the next might.
    const double unseen = 1 / static_cast<double>(spec_.invariants.size() + 10);
    double ratio = of_silence_;
    for (const Violation& violation : run.violations) {
      const auto known = breaks_.find(violation.line);
      const double if_failing = known == breaks_.end() ? unseen : (known->second - 0.5) / failing_;
      ratio = std::max(ratio, if_failing / chance_of_breaking(spec_.invariants[violation.line]));
    }
    return run.run.crashed() ? 1 : odds_ * ratio / (1 + odds_ * ratio);
  }

private:
  const Spec& spec_;
  double failing_;
  double odds_;
  double of_silence_;
  std::map<size_t, double> breaks_;
};

std::vector<const RunReport*> outside_fold(const Report& report, size_t fold) {
  std::vector<const RunReport*> runs;
  for (size_t i = 0; i < report.runs.size(); ++i) {
    if (fold_of_run(i) != fold) {
      runs.push_back(&report.runs[i]);
    }
  }
  return runs;
}

/// A line that breaks early in a run is nearer to the fault than those that follow from it.
std::vector<Separator> separators_in(const Report& failing) {
  std::map<size_t, Separator> found;
  for (const RunReport& run : failing.runs) {
    std::set<uint64_t> earlier;
    for (const Violation& violation : run.violations) {
      const Invariant& line = failing.spec->invariants[violation.line];
      Separator& separator =
          found
              .try_emplace(violation.line,
                           Separator{line, violation.place,
                                     violation.file.empty()
                                         ? ""
                                         : fmt::format("{}:{}: ", printable(violation.file),
                                                       violation.source_line),
                                     print_values(violation.values)})
              .first->second;
      const auto before = static_cast<double>(earlier.size() - earlier.count(violation.order));
      ++separator.failing;
      separator.score += -std::log(chance_of_breaking(line)) * (1 + 1 / (1 + before)) / 2 /
                         static_cast<double>(failing.runs.size());
      if (line.enforced) {
        earlier.insert(violation.order);
      }
    }
  }
  std::vector<Separator> ranked;
  ranked.reserve(found.size());
  for (auto& [index, separator] : found) {
    ranked.push_back(std::move(separator));
  }
  std::ranges::stable_sort(ranked, std::greater(), &Separator::score);
  return ranked;
}

/// The whole procedure, inference too, is repeated without each fold.
Confusion validate(const Sources& passing, const Sources& failing, const Report& all_passing) {
  Confusion confusion;
  for (size_t fold = 0; fold < folds; ++fold) {
    std::set<Position> positions;
    std::ranges::for_each(outside_fold(all_passing, fold),
                          [&](const RunReport* each) { positions.insert(each->run.position); });
    const Spec spec =
        infer_from(passing, [&](Position each) { return positions.contains(each); }, budget);
    const Report good = check_strictly(spec, passing);
    const Report bad = check_strictly(spec, failing);
    const Classifier classifier(spec, outside_fold(bad, fold), positions.size());
    for (size_t i = fold; i < good.runs.size(); i += folds) {
      ++(classifier.probability(good.runs[i]) >= 0.5 ? confusion.false_alarms : confusion.passed);
    }
    for (size_t i = fold; i < bad.runs.size(); i += folds) {
      ++(classifier.probability(bad.runs[i]) >= 0.5 ? confusion.caught : confusion.missed);
    }
  }
  return confusion;
}

} // namespace

Explanation explain(const Sources& passing, const Sources& failing, const Sources* unlabelled) {
  const Spec spec = infer_from(passing, [](Position) { return true; }, budget);
  if (spec.runs == 0) {
    throw Error("the passing runs have no samples to learn from");
  }
  const Report good = check_strictly(spec, passing);
  const Report bad = check_strictly(spec, failing);
  Explanation result{good.runs.size(), bad.runs.size(), separators_in(bad)};
  if (unlabelled != nullptr) {
    if (result.passing >= 2 && result.failing >= 2) {
      result.validation = validate(passing, failing, good);
    }
    const Classifier classifier(spec, outside_fold(bad, folds), result.passing);
    for (const RunReport& run : check_strictly(spec, *unlabelled).runs) {
      result.predictions.emplace_back(run.run, classifier.probability(run));
    }
    std::ranges::stable_sort(result.predictions, std::greater(),
                             [](const auto& each) { return each.second; });
  }
  return result;
}

} // namespace tacit::triage
