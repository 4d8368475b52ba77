#include "mutate/laboratory.h"

#include "abi/mutants.h"
#include "base/deadline.h"
#include "base/error.h"
#include "base/text.h"
#include "checker/checker.h"
#include "trace/record/trials.h"

#include <fmt/core.h>

namespace tacit::mutate {

using namespace base;
using namespace checker;
using namespace std::chrono_literals;

namespace {

using Words = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

constexpr uint64_t memory_limit = uint64_t{4} << 30U;

/// What a mutant may take, for a test that took that long.
std::chrono::milliseconds allowance_since(Clock::time_point start) {
  return 150ms + 5 * std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start);
}

} // namespace

Laboratory::Laboratory(const Census& census, const spec::Spec& spec,
                       std::filesystem::path shared_runtime)
    : census_(census), spec_(spec), shared_runtime_(std::move(shared_runtime)),
      baselines_(census.tests.size()), broken_(census.tests.size()) {
  Checker checker(spec, /*strict=*/true);
  trace::record_trials({census.tests.size(),
                        [&](size_t test, size_t /*worker*/, const Words& recording) {
                          return establish(test, recording);
                        },
                        Deadline::was_interrupted, std::bind_front(&Checker::choose, &checker),
                        shared_runtime_},
                       checker.consumer());
  for (const RunReport& run : checker.report().runs) {
    for (const Violation& violation : run.violations) {
      broken_[run.run.position.first].insert(violation.line);
    }
  }
}

size_t Laboratory::count_unusable() const {
  return static_cast<size_t>(std::ranges::count(baselines_, false, &Baseline::is_usable));
}

Behaviour Laboratory::run_test(size_t test, Words settings, std::chrono::milliseconds time) const {
  Launch launch = census_.tests[test].launch;
  launch.environment.insert(launch.environment.begin(), settings.begin(), settings.end());
  launch.time = time;
  launch.memory = memory_limit;
  for (const std::string& setting : settings) {
    if (setting.starts_with(abi::mutant_log_variable)) {
      launch.shared_folders.push_back(setting.substr(setting.find('=') + 1));
    }
  }
  return run_confined(launch, census_.tests[test].input);
}

bool Laboratory::establish(size_t test, const Words& recording) {
  constexpr std::chrono::hours patience(1);
  const Test& original = census_.tests[test];
  if (!std::filesystem::exists(original.launch.program) ||
      !std::filesystem::exists(original.launch.folder)) {
    return false;
  }
  // A test whose input has been deleted reaches far less than it did.
  const ScratchFolder log;
  Baseline& baseline = baselines_[test];
  Clock::time_point start = Clock::now();
  baseline.behaviour = run_test(
      test, {fmt::format("{}={}", abi::mutant_log_variable, log.path().string())}, patience);
  baseline.time = allowance_since(start);
  uintmax_t bytes = 0;
  for (const std::filesystem::directory_entry& each :
       std::filesystem::recursive_directory_iterator(log.path())) {
    bytes += each.path().filename() == "infected" ? each.file_size() : 0;
  }
  start = Clock::now();
  const Behaviour again = run_test(test, recording, patience);
  baseline.recorded_time = allowance_since(start);
  baseline.has_steady_output = again == baseline.behaviour;
  baseline.is_usable = again.ended_well() &&
                       again.describe_ending() == baseline.behaviour.describe_ending() &&
                       2 * bytes / sizeof(uint64_t) >= original.infected;
  return baseline.is_usable;
}

Effect Laboratory::try_mutant(const Mutant& mutant, const Words& recording) const {
  constexpr size_t most_run = 24;
  constexpr size_t most_checked = 3;
  std::vector<uint32_t> tests;
  std::ranges::copy_if(mutant.tests, std::back_inserter(tests),
                       [&](uint32_t test) { return baselines_[test].is_usable; });
  std::ranges::sort(tests, {}, [&](uint32_t test) { return mix_hash(mutant.id, test); });
  tests.resize(std::min(tests.size(), most_run));
  Words settings{fmt::format("{}={:x}", abi::mutant_variable, mutant.id)};
  Effect effect = tests.empty() ? Effect::unreached : Effect::none;
  // The tests on which it shows are moved to the front.
  size_t shown = 0;
  for (size_t i = 0; i < tests.size() && shown < most_checked && effect <= Effect::output; ++i) {
    const Baseline& baseline = baselines_[tests[i]];
    const Behaviour behaviour = run_test(tests[i], settings, baseline.time);
    const Effect own =
        !behaviour.status                                                     ? Effect::hang
        : behaviour.describe_ending() != baseline.behaviour.describe_ending() ? Effect::status
        : baseline.has_steady_output && behaviour != baseline.behaviour       ? Effect::output
                                                                              : Effect::none;
    effect = std::max(effect, own);
    if (own != Effect::none) {
      std::swap(tests[shown++], tests[i]);
    }
  }
  std::erase_if(tests, [&](uint32_t test) {
    return std::ranges::any_of(broken_[test],
                               [&](size_t line) { return spec_.invariants[line].enforced; });
  });
  settings.insert(settings.end(), recording.begin(), recording.end());
  for (size_t i = 0; i < std::min(tests.size(), most_checked) && effect != Effect::hang; ++i) {
    if (!run_test(tests[i], settings, baselines_[tests[i]].recorded_time).status) {
      break;
    }
  }
  return effect;
}

std::vector<Result> Laboratory::run(std::span<const Mutant* const> mutants,
                                    const std::function<bool()>& is_over) const {
  std::vector<Result> results(mutants.size());
  const auto run_one = [&](size_t i, size_t /*worker*/, const Words& recording) {
    results[i] = {*mutants[i], try_mutant(*mutants[i], recording)};
    results[i].mutant.tests = {};
    return true;
  };
  Checker checker(spec_, /*strict=*/true);
  results.resize(
      trace::record_trials({mutants.size(), run_one, is_over,
                            std::bind_front(&Checker::choose, &checker), shared_runtime_},
                           checker.consumer()));
  // An enforced line that a test breaks unmutated has kept that test from being checked.
  std::set<size_t> noisy;
  for (const std::set<size_t>& lines : broken_) {
    std::ranges::copy_if(lines, std::inserter(noisy, noisy.end()),
                         [&](size_t line) { return !spec_.invariants[line].enforced; });
  }
  for (const RunReport& run : checker.report().runs) {
    Words& lines = results[run.run.position.first].lines;
    for (const Violation& violation : run.violations) {
      if (const std::string id = spec_.invariants[violation.line].id();
          !noisy.contains(violation.line) && std::ranges::count(lines, id) == 0) {
        lines.insert(std::ranges::lower_bound(lines, id), id);
      }
    }
  }
  return results;
}

} // namespace tacit::mutate
