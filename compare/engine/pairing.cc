#include "compare/engine/pairing.h"

#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace tacit::compare {
namespace {

std::string program_of(const SurveyedRun& each) {
  return each.run.command.empty()
             ? ""
             : std::filesystem::path(each.run.command[0]).filename().string() + "\n";
}

std::string arguments_of(const SurveyedRun& each) {
  const trace::Run& run = each.run;
  if (run.command.empty() || !run.test.empty()) {
    return run.test.empty() ? run.name : run.test;
  }
  return base::join({run.command.begin() + 1, run.command.end()}, "\n");
}

/// Of a pipe, only what was read is known.
std::string input_of(const SurveyedRun& each) {
  return each.run.input.empty() ? fmt::format("\n{}", each.input.hash) : each.run.input;
}

/// One may have stopped reading sooner than the other.
bool may_have_same_input(const SurveyedRun& a, const SurveyedRun& b) {
  const auto [shorter, longer] =
      a.input.size < b.input.size ? std::pair(&a, &b) : std::pair(&b, &a);
  return a.run.input.empty() && b.run.input.empty() && !shorter->read_all_input &&
         longer->first_input.starts_with(shorter->first_input);
}

} // namespace

std::string test_key(const SurveyedRun& run) {
  return program_of(run) + arguments_of(run) + (run.run.test.empty() ? input_of(run) : "");
}

Pairing::Pairing(const Survey& first, const Survey& second) {
  for (const SurveyedRun& run : first.runs()) {
    only_first.push_back(&run);
  }
  for (const SurveyedRun& run : second.runs()) {
    only_second.push_back(&run);
  }
  // Runs with one key may differ in what tacit cannot see, so the most alike go together.
  pair_by([](const SurveyedRun& run) {
    return fmt::format("{} {} {}", run.outline, run.output.hash, test_key(run));
  });
  pair_by(test_key);
  pair_by([](const SurveyedRun& run) { return program_of(run) + arguments_of(run); },
          may_have_same_input);
}

void Pairing::ignore_programs() {
  pair_by([](const SurveyedRun& run) { return test_key(run).substr(program_of(run).size()); });
}

void Pairing::ignore_arguments(const std::function<bool(const SurveyedRun&)>& varies) {
  const Key key = [](const SurveyedRun& run) { return program_of(run) + run.run.test; };
  const Fits fits = [&](const SurveyedRun& first, const SurveyedRun& /*second*/) {
    return varies(first);
  };
  pair_by(
      [&](const SurveyedRun& run) {
        return fmt::format("{} {} {}", run.outline, run.output.hash, key(run));
      },
      fits);
  pair_by(key, fits);
}

void Pairing::ignore_everything() {
  pair_by([](const SurveyedRun& /*run*/) { return ""; });
}

void Pairing::pair_by(const Key& key, const Fits& fits) {
  std::map<std::string, std::set<const SurveyedRun*>> waiting;
  for (const SurveyedRun* run : std::exchange(only_first, {})) {
    waiting[key(*run)].insert(run);
  }
  std::erase_if(only_second, [&](const SurveyedRun* second) {
    std::set<const SurveyedRun*>& alike = waiting[key(*second)];
    const auto found = std::ranges::find_if(
        alike, [&](const SurveyedRun* first) { return !fits || fits(*first, *second); });
    if (found == alike.end()) {
      return false;
    }
    pairs.emplace_back(alike.extract(found).value(), second);
    return true;
  });
  for (const auto& [text, runs] : waiting) {
    only_first.insert(only_first.end(), runs.begin(), runs.end());
  }
  std::ranges::sort(only_first);
  std::ranges::sort(pairs, {}, &Pair::second);
}

} // namespace tacit::compare
