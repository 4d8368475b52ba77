#include "compare/engine/comparison.h"

#include "base/child.h"
#include "base/text.h"
#include "compare/engine/pairing.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacit::compare {

using namespace base;
using namespace trace;

namespace {

std::string change_of_ending(const Run& before, const Run& after) {
  const auto describe = [](const Run& run) {
    return run.ending == abi::Ending::signalled  ? "died of " + signal_name(run.code)
           : run.ending == abi::Ending::returned ? "come to its end"
                                                 : fmt::format("exited with {}", run.code);
  };
  if (before.ending == abi::Ending::unknown || after.ending == abi::Ending::unknown ||
      describe(before) == describe(after)) {
    return "";
  }
  return fmt::format("the run has {}, where it used to have {}", describe(after), describe(before));
}

/// Of a function that returns a pointer to what is not recorded, such as a `void *`, the calls that
/// it makes are all the evidence there is.
bool has_unseen_result(const SurveyedFunction& function) {
  return std::ranges::any_of(function.points, [](const auto& each) {
    const Point& point = *each.second;
    const std::optional<size_t> result = point.find(Path::named(std::string(result_root)));
    return result && point.variables[*result].kind == Kind::pointer &&
           std::ranges::count(point.variables, Origin::result, &Variable::origin) == 1;
  });
}

/// A pair of runs that differ.
struct Outcome {
  Pairing::Pair pair;
  std::vector<Difference> differences;
  std::string ending;
  std::optional<Difference> cause;
  std::optional<Difference> effect;
  Reach reach = Reach::detour;
};

class Comparer {
public:
  Comparer(const Sources& before, const Sources& after, const CompareSettings& settings)
      : settings_(settings), before_(before), after_(after), correspondence_(before_, after_),
        noise_(before_,
               settings.again == nullptr ? nullptr
                                         : std::make_unique<Survey>(*settings.again).get(),
               settings.unsteady) {}

  Comparison run() {
    const Pairing pairing = pair_runs();
    Comparison result{.pairs = pairing.pairs.size(),
                      .common_functions = correspondence_.functions().size(),
                      .unsteady_variables = noise_.count_variables()};
    for (const auto& [runs, titles] : {std::pair(&pairing.only_first, &result.removed_runs),
                                       {&pairing.only_second, &result.new_runs}}) {
      std::ranges::transform(*runs, std::back_inserter(*titles), &SurveyedRun::title);
    }
    std::vector<Outcome> outcomes(pairing.pairs.size());
    for_each_run(outcomes.size(), [&](size_t i) { outcomes[i] = compare_pair(pairing.pairs[i]); });

    std::map<std::pair<Reach, uint32_t>, std::vector<const Outcome*>> by_cause;
    std::set<std::string> told_apart;
    for (const Outcome& outcome : outcomes) {
      const Run& run = outcome.pair.second->run;
      result.losses.insert(result.losses.end(), run.losses.begin(), run.losses.end());
      result.unsteady_outputs += noise_.noise_in(*outcome.pair.first).in_output ? 1 : 0;
      if (outcome.cause || !outcome.ending.empty()) {
        by_cause[{outcome.reach, outcome.cause ? outcome.cause->function : UINT32_MAX}].push_back(
            &outcome);
        result.differing.push_back(outcome.pair.second->source);
      }
      for (const Difference& each : outcome.differences) {
        const CommonFunction& function = correspondence_.functions()[each.function];
        if (each.aspect != Aspect::callees || outcome.reach != Reach::detour) {
          told_apart.insert(function.signature);
        }
        if (function.is_edited == true ||
            (outcome.cause && outcome.cause->function == each.function)) {
          result.signatures.insert(function.signature);
        }
      }
    }
    const std::vector groups(by_cause.begin(), by_cause.end());
    result.findings.resize(groups.size());
    for_each_run(groups.size(),
                 [&](size_t i) { result.findings[i] = finding_of(groups[i].second); });
    std::ranges::stable_sort(result.findings, {}, [](const Finding& each) {
      return std::tuple(each.is_accepted, each.reach, each.is_edited != true,
                        -std::ssize(each.runs));
    });
    result.untested = list_untested(told_apart);
    result.training_runs = list_training_runs(outcomes, result.signatures);
    return result;
  }

private:
  [[nodiscard]] Pairing pair_runs() const {
    Pairing pairing(before_, after_);
    std::set<const SurveyedRun*> varying;
    std::ranges::copy_if(pairing.only_first, std::inserter(varying, varying.end()),
                         [&](const SurveyedRun* run) { return noise_.noise_in(*run).in_command; });
    if (!varying.empty()) {
      pairing.ignore_arguments([&](const SurveyedRun& run) { return varying.contains(&run); });
    }
    if (settings_.ignores_programs) {
      pairing.ignore_programs();
    }
    if (settings_.ignores_programs && pairing.pairs.empty()) {
      pairing.ignore_everything();
    }
    return pairing;
  }

  [[nodiscard]] Outcome compare_pair(Pairing::Pair pair) const {
    const Noise noise = noise_.noise_in(*pair.first);
    Outcome outcome{
        pair,
        differences_between({before_, *pair.first}, {after_, *pair.second}, correspondence_, noise),
        noise.in_ending ? "" : change_of_ending(pair.first->run, pair.second->run)};
    for (const Difference& each : outcome.differences) {
      outcome.effect = !outcome.effect && each.is_outward() ? each : outcome.effect;
      if (const CommonFunction& function = correspondence_.functions()[each.function];
          each.aspect != Aspect::callees || function.is_edited == false ||
          has_unseen_result(*function.now)) {
        outcome.reach = Reach::inner;
      }
    }
    outcome.reach = outcome.effect || !outcome.ending.empty() ? Reach::outward : outcome.reach;
    // A call ends before its callers do, so the earliest is the innermost.
    const auto cause =
        std::ranges::min_element(outcome.differences, {}, [&](const Difference& each) {
          const CommonFunction& function = correspondence_.functions()[each.function];
          const bool is_edited = function.is_edited == true;
          return std::tuple(!is_edited, each.aspect == Aspect::callees,
                            each.aspect == Aspect::public_history,
                            is_edited && is_accepted(function));
        });
    outcome.cause = cause == outcome.differences.end() ? std::nullopt : std::optional(*cause);
    return outcome;
  }

  [[nodiscard]] bool is_accepted(const CommonFunction& function) const {
    return settings_.accepts(function_name(function.signature));
  }

  [[nodiscard]] Finding finding_of(std::vector<const Outcome*> outcomes) const {
    // The shortest run is the easiest to follow.
    std::ranges::stable_sort(outcomes, {},
                             [](const Outcome* each) { return each->pair.second->samples; });
    const Outcome& first = *outcomes[0];
    Finding finding{.reach = first.reach, .ending = first.ending};
    for (std::set<uint32_t> seen; const Outcome* outcome : outcomes) {
      finding.runs.push_back(outcome->pair.second->title());
      for (const Difference& each : outcome->differences) {
        if (each.aspect != Aspect::callees && outcome->cause &&
            each.function != outcome->cause->function && seen.insert(each.function).second) {
          finding.spread.emplace_back(
              function_name(correspondence_.functions()[each.function].signature));
        }
      }
    }
    if (first.cause) {
      describe_cause(first, *first.cause, finding);
    }
    for (const PointSums& sums : finding.is_edited == true ? std::vector<PointSums>()
                                                           : after_.sums_of(*first.pair.second)) {
      const ComparedColumns* compared = correspondence_.columns_of(*sums.point, Side::after);
      if (sums.point->kind == PointKind::entry &&
          (compared == nullptr ||
           correspondence_.functions()[compared->function].is_edited == true)) {
        finding.suspects.emplace_back(function_name(sums.point->owner));
      }
    }
    std::ranges::sort(finding.suspects);
    finding.is_accepted =
        finding.is_accepted ||
        (!finding.suspects.empty() && std::ranges::all_of(finding.suspects, settings_.accepts)) ||
        (!first.cause && settings_.accepts(exit_status_name));
    return finding;
  }

  void describe_cause(const Outcome& outcome, const Difference& cause, Finding& finding) const {
    const std::array differences{cause, outcome.effect.value_or(cause)};
    const std::vector<Example> examples =
        examples_of(differences, {before_, *outcome.pair.first}, {after_, *outcome.pair.second},
                    correspondence_, noise_.noise_in(*outcome.pair.first));
    const CommonFunction& function = correspondence_.functions()[cause.function];
    finding.cause = examples[0];
    finding.effect = outcome.effect ? std::optional(examples[1]) : std::nullopt;
    finding.is_edited = function.is_edited;
    finding.is_accepted = is_accepted(function);
  }

  /// A long run that did not change would cost more to learn from than all the rest.
  [[nodiscard]] std::vector<size_t>
  list_training_runs(std::span<const Outcome> outcomes,
                     const std::set<std::string>& signatures) const {
    constexpr uint64_t most_samples = 1'000'000;
    std::vector<size_t> sources;
    for (const Outcome& outcome : outcomes) {
      const SurveyedRun& run = *outcome.pair.first;
      if ((outcome.cause || run.samples <= most_samples) &&
          std::ranges::any_of(before_.sums_of(run), [&](const PointSums& sums) {
            return signatures.contains(sums.point->owner);
          })) {
        sources.push_back(run.source);
      }
    }
    return sources;
  }

  [[nodiscard]] std::vector<Untested> list_untested(const std::set<std::string>& told_apart) const {
    // The instances of a template are one function, which is tested if any of them is.
    using Place = std::pair<std::string, int>;
    std::set<Place> old_places;
    for (const auto& [signature, old] : before_.functions()) {
      old_places.emplace(old.file, old.line);
    }
    std::map<Place, Untested> found;
    std::set<Place> tested;
    for (const auto& [signature, now] : after_.functions()) {
      const SurveyedFunction* old = correspondence_.predecessor_of(signature);
      const Place place(now.file, now.line);
      const bool is_template = function_name(signature).find('<') != std::string_view::npos;
      if (told_apart.contains(signature) || (old == nullptr && !now.points.empty())) {
        tested.insert(place);
      } else if (!now.codes.empty() &&
                 (old == nullptr ? !is_template || !old_places.contains(place)
                                 : !old->codes.empty() && old->codes != now.codes)) {
        Untested& untested = found
                                 .try_emplace(place, Untested{std::string(function_name(signature)),
                                                              now.file, now.line})
                                 .first->second;
        untested.was_reached = untested.was_reached || !now.points.empty();
      }
    }
    std::vector<Untested> all;
    for (const auto& [place, untested] : found) {
      if (!tested.contains(place)) {
        all.push_back(untested);
      }
    }
    std::ranges::stable_sort(all, {}, &Untested::was_reached);
    return all;
  }

  const CompareSettings& settings_;
  Survey before_;
  Survey after_;
  Correspondence correspondence_;
  NoiseFinder noise_;
};

} // namespace

size_t Comparison::runs_reaching(Reach reach) const {
  size_t count = 0;
  for (const Finding& finding : findings) {
    count += finding.reach == reach && !finding.is_accepted ? finding.runs.size() : 0;
  }
  return count;
}

Comparison compare_traces(const Sources& before, const Sources& after,
                          const CompareSettings& settings) {
  return Comparer(before, after, settings).run();
}

// The other version may write a variable that this one does not touch, unless that is constant.
// Lists cost too much to walk for that.
void drop_unlikely_spares(FunctionSchema& schema) {
  for (Probe& probe : schema.probes) {
    std::erase_if(probe.variables, [](const Variable& each) {
      return each.is_spare && (each.read_only || each.path.has(Path::Move::chain));
    });
  }
}

} // namespace tacit::compare
