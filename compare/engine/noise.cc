#include "compare/engine/noise.h"

#include "compare/engine/pairing.h"

namespace tacit::compare {

using namespace trace;

namespace {

struct VariableSum {
  std::string_view function;
  Sum sum;
};

/// What a run has at each of its functions' variables.
std::map<VariableKey, VariableSum> sums_by_variable(const Survey& survey, const SurveyedRun& run) {
  std::map<VariableKey, VariableSum> sums;
  for (const auto& [point, samples, columns, has_written] : survey.sums_of(run)) {
    for (size_t i = 0; i < columns.size(); ++i) {
      // Those of main say which run it is, and are never compared.
      if (columns[i].unordered != 0 && (point->variables[i].origin != Origin::parameter ||
                                        function_name(point->owner) != "main")) {
        VariableSum& each = sums[key_of(point->owner, point->variables[i].path)];
        each = {point->owner,
                {each.sum.unordered + columns[i].unordered, each.sum.ordered + columns[i].ordered}};
      }
    }
  }
  return sums;
}

} // namespace

NoiseFinder::NoiseFinder(const Survey& before, const Survey* again,
                         std::span<const spec::Unsteady> known)
    : before_(before) {
  if (again != nullptr) {
    Pairing pairing(before, *again);
    for (const SurveyedRun* run : pairing.only_first) {
      by_test_[test_key(*run)].in_command = true;
    }
    pairing.ignore_arguments([](const SurveyedRun& /*run*/) { return true; });
    for (const auto& [run, repeat] : pairing.pairs) {
      add(*run, *again, *repeat);
    }
  }
  // They may have read other files, so runs of one command are repeats only if they call alike.
  std::map<std::pair<std::string, uint64_t>, const SurveyedRun*> first;
  for (const SurveyedRun& run : again == nullptr ? before.runs() : std::span<const SurveyedRun>()) {
    if (const auto [entry, is_new] =
            first.try_emplace({test_key(run) + run.run.input, run.outline}, &run);
        !is_new) {
      add(*entry->second, before, run);
    }
  }
  constexpr size_t one_in = 4;
  std::erase_if(votes_, [](const auto& each) { return each.second.varied == 0; });
  for (const auto& [key, votes] : votes_) {
    if (votes.varied * one_in >= votes.seen && (votes.varied > 1 || again == nullptr)) {
      everywhere_.insert(key);
    }
  }
  for (const spec::Unsteady& variable : known) {
    const VariableKey key = key_of(variable.place.owner, variable.path);
    everywhere_.insert(key);
    votes_.try_emplace(key);
  }
}

void NoiseFinder::add(const SurveyedRun& run, const Survey& other, const SurveyedRun& repeat) {
  Noise& noise = by_test_[test_key(run)];
  noise.in_output |= run.output.hash != repeat.output.hash;
  noise.in_ending |= run.run.ending != repeat.run.ending || run.run.code != repeat.run.code;
  noise.in_calls |= run.outline != repeat.outline;
  const std::map<VariableKey, VariableSum> own = sums_by_variable(before_, run);
  std::map<VariableKey, VariableSum> repeated = sums_by_variable(other, repeat);
  // A flag that follows from random inputs is often true as many times, but seldom in the same
  // calls.
  std::set<std::string_view> noisy_functions;
  for (const auto& [key, each] : own) {
    if (repeated[key].sum.unordered != each.sum.unordered) {
      noisy_functions.insert(each.function);
    }
  }
  for (const auto& [key, each] : own) {
    Votes& votes = votes_[key];
    ++votes.seen;
    if (const Sum again = repeated[key].sum;
        again.unordered != each.sum.unordered ||
        (!run.has_threads && again.ordered != each.sum.ordered &&
         noisy_functions.contains(each.function))) {
      ++votes.varied;
      noise.variables.insert(key);
    }
  }
}

Noise NoiseFinder::noise_in(const SurveyedRun& run) const {
  const auto found = by_test_.find(test_key(run));
  Noise noise = found == by_test_.end() ? Noise() : found->second;
  if (!everywhere_.empty()) {
    for (const auto& [key, sum] : sums_by_variable(before_, run)) {
      if (everywhere_.contains(key)) {
        noise.variables.insert(key);
      }
    }
  }
  return noise;
}

} // namespace tacit::compare
