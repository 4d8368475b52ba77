#include "compare/engine/noise.h"

#include "analysis/steadiness.h"
#include "compare/engine/pairing.h"

namespace tacit::compare {

using namespace trace;

namespace {

analysis::RunDigest digest_of(const Survey& survey, const SurveyedRun& run) {
  analysis::RunDigest digest;
  for (PointSums& sums : survey.sums_of(run)) {
    for (size_t i = 0; i < sums.columns.size(); ++i) {
      // The arguments of main say which run it is, and are never compared.
      if (sums.point->variables[i].origin == Origin::parameter &&
          function_name(sums.point->owner) == "main") {
        sums.columns[i] = {};
      }
    }
    const uint64_t identity = sums.point->identity;
    digest[identity] = std::move(sums);
  }
  return digest;
}

/// Those that have values in the run.
std::set<VariableKey> variables_in(const analysis::RunDigest& digest) {
  std::set<VariableKey> keys;
  for (const auto& [identity, sums] : digest) {
    for (size_t i = 0; i < sums.columns.size(); ++i) {
      if (sums.columns[i].unordered != 0) {
        keys.insert(key_of(sums.point->owner, sums.point->variables[i].path));
      }
    }
  }
  return keys;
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
            first.try_emplace({test_key(run) + run.run.input, run.call_counts_hash}, &run);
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
  noise.in_calls |= run.call_counts_hash != repeat.call_counts_hash;
  const analysis::RunDigest digest = digest_of(before_, run);
  std::set<VariableKey> varied;
  for (const auto& [point, variable] :
       analysis::unsteady_between(digest, digest_of(other, repeat), !run.has_threads)) {
    varied.insert(key_of(point->owner, variable->path));
  }
  for (const VariableKey key : variables_in(digest)) {
    Votes& votes = votes_[key];
    ++votes.seen;
    if (varied.contains(key)) {
      ++votes.varied;
      noise.variables.insert(key);
    }
  }
}

Noise NoiseFinder::noise_in(const SurveyedRun& run) const {
  const auto found = by_test_.find(test_key(run));
  Noise noise = found == by_test_.end() ? Noise() : found->second;
  if (!everywhere_.empty()) {
    for (const VariableKey key : variables_in(digest_of(before_, run))) {
      if (everywhere_.contains(key)) {
        noise.variables.insert(key);
      }
    }
  }
  return noise;
}

} // namespace tacit::compare
