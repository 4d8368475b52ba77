// Invariants are inferred from the passing runs. Each run is then described by its traits: the
// lines that it breaks, and where else it is unlike any passing run. A passing run is judged by a
// spec and by norms that it had no part in, as the others are.
#include "triage/explain.h"

#include "base/error.h"
#include "base/text.h"
#include "triage/classifier.h"
#include "triage/novelties.h"
#include "triage/subsets.h"

#include <cmath>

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

std::vector<Traits> traits_of(const Report& report, const Sources& traces, const Norms& norms) {
  const std::vector<Figures> figures = figures_of(traces);
  std::vector<Traits> all(figures.size());
  for (size_t i = 0; i < all.size(); ++i) {
    all[i] = norms.oddities_of(figures[i], /*is_passing=*/false);
    add_lines(*report.spec, report.runs[i], all[i]);
  }
  return all;
}

std::vector<Traits> traits_of_passing(const Report& report, const Sources& traces,
                                      std::span<const Figures> figures, const Norms& norms) {
  std::vector<Traits> all(figures.size());
  for (size_t fold = 0; fold < folds && all.size() > 1; ++fold) {
    std::set<Position> positions;
    for (size_t i = 0; i < all.size(); ++i) {
      if (fold_of_run(i) != fold) {
        positions.insert(report.runs[i].run.position);
      }
    }
    const Spec spec =
        infer_from(traces, [&](Position each) { return positions.contains(each); }, budget);
    const Report own = check_strictly(spec, traces);
    for (size_t i = fold; i < all.size(); i += folds) {
      all[i] = norms.oddities_of(figures[i], /*is_passing=*/true);
      add_lines(spec, own.runs[i], all[i]);
    }
  }
  return all;
}

void add_traits(std::span<const Traits> more, std::span<Traits> runs) {
  for (size_t i = 0; i < std::min(runs.size(), more.size()); ++i) {
    runs[i].insert(more[i].begin(), more[i].end());
  }
}

/// Each trait is weighed by Ochiai's measure of how well it goes with failure.
std::vector<Suspect> suspects_by(std::span<const Traits> passing, std::span<const Traits> failing,
                                 std::span<const Separator> separators,
                                 const std::map<std::string, int>& lengths) {
  std::map<Trait, std::array<double, 2>> sums;
  for (const bool fails : {false, true}) {
    for (const Traits& run : fails ? failing : passing) {
      std::ranges::for_each(
          run, [&](const auto& each) { sums[each.first][fails ? 1 : 0] += each.second; });
    }
  }
  std::map<std::string, Suspect> by_name;
  for (const auto& [trait, sum] : sums) {
    const double score =
        sum[1] / std::sqrt(static_cast<double>(failing.size()) * (sum[0] + sum[1]));
    if (Suspect& suspect = by_name[trait.function]; score > suspect.score) {
      suspect = {trait.function, trait.text, score};
    }
  }

  // The lines also tell what went wrong first.
  for (std::set<std::string> seen; const Separator& each : separators) {
    if (const std::string name(function_name(each.place.owner)); seen.insert(name).second) {
      by_name[name].score += each.score / separators[0].score;
    }
  }

  // A longer function has more room for a fault.
  std::vector<Suspect> ranked;
  for (const auto& [name, suspect] : by_name) {
    if (!suspect.function.empty()) {
      ranked.push_back(suspect);
      ranked.back().score *= lengths.contains(name) ? std::sqrt(std::sqrt(lengths.at(name))) : 1;
    }
  }
  std::ranges::stable_sort(ranked, std::greater(), &Suspect::score);
  return ranked;
}

Confusion validate(std::span<const Traits> passing, std::span<const Traits> failing) {
  Confusion confusion;
  for (size_t fold = 0; fold < folds; ++fold) {
    const auto outside = [&](std::span<const Traits> runs) {
      std::vector<Traits> rest;
      for (size_t i = 0; i < runs.size(); ++i) {
        if (fold_of_run(i) != fold) {
          rest.push_back(runs[i]);
        }
      }
      return rest;
    };
    const Classifier classifier(outside(passing), outside(failing));
    for (size_t i = fold; i < passing.size(); i += folds) {
      ++(classifier.probability_of_failure(passing[i]) >= 0.5 ? confusion.false_alarms
                                                              : confusion.passed);
    }
    for (size_t i = fold; i < failing.size(); i += folds) {
      ++(classifier.probability_of_failure(failing[i]) >= 0.5 ? confusion.caught
                                                              : confusion.missed);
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
  const std::vector<Figures> figures = figures_of(passing);
  const Norms norms(figures);
  std::vector<Traits> passed = traits_of_passing(good, passing, figures, norms);
  std::vector<Traits> failed = traits_of(bad, failing, norms);
  const Novelties novelties = find_novelties(passing, failing, unlabelled);
  add_traits(novelties.passing, passed);
  add_traits(novelties.failing, failed);
  result.suspects = suspects_by(passed, failed, result.separators, novelties.lengths);
  if (unlabelled != nullptr) {
    if (result.passing >= 2 && result.failing >= 2) {
      result.validation = validate(passed, failed);
    }

    const Report others = check_strictly(spec, *unlabelled);
    std::vector<Traits> unknown = traits_of(others, *unlabelled, norms);
    add_traits(novelties.unlabelled, unknown);
    const Classifier classifier(passed, failed, unknown);
    for (size_t i = 0; const Traits& traits : unknown) {
      const Run& run = others.runs[i++].run;
      result.predictions.emplace_back(
          run, run.crashed() ? 1 : classifier.probability_of_failure(traits));
    }
    std::ranges::stable_sort(result.predictions, std::greater(),
                             [](const auto& each) { return each.second; });
  }
  return result;
}

} // namespace tacit::triage
