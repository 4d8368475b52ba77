// Each test is first run without a mutant, to get its outcome, its time and the lines that it
// breaks anyway. A mutant then runs on a sample of the tests that it infects, without probes, to
// see whether a test catches it. Last, a few of those tests run it with probes, to see which lines
// of the spec it breaks.
#include "mutate/mutant_runner.h"

#include "abi/mutants.h"
#include "base/deadline.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "checker/checker.h"
#include "trace/record/trials.h"

#include <fmt/core.h>

#include <cassert>

namespace tacit::mutate {

using namespace base;
using namespace checker;
using namespace std::chrono_literals;

namespace {

using Words = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

constexpr uint64_t memory_limit = uint64_t{4} << 30U;

/// The timeout for a mutant, on a test that has run since `start`.
std::chrono::milliseconds timeout_since(Clock::time_point start) {
  return 150ms + 5 * std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start);
}

} // namespace

Launch SandboxSettings::apply_to(Launch launch) const {
  launch.private_folders.push_back(project);
  launch.is_unconfined = is_off;
  return launch;
}

/// Runs the tests of one mutant. They share a sandbox until one of them changes a file.
class MutantRunner::SandboxCache {
public:
  Behaviour run(const Launch& launch, std::string_view input) {
    if (!sandbox_ || folder_ != launch.folder || !sandbox_->is_unchanged()) {
      sandbox_.emplace(launch);
      folder_ = launch.folder;
    }
    return run_confined(*sandbox_, launch, input);
  }
  void discard() { sandbox_.reset(); }

private:
  std::optional<Sandbox> sandbox_;
  std::string folder_;
};

MutantRunner::MutantRunner(const MutantCoverage& coverage, const spec::Spec& spec,
                           std::filesystem::path shared_runtime, SandboxSettings sandboxing)
    : coverage_(coverage), spec_(spec), shared_runtime_(std::move(shared_runtime)),
      sandboxing_(std::move(sandboxing)), baselines_(coverage.tests.size()),
      broken_(coverage.tests.size()) {
  Checker checker(spec, /*strict=*/true);
  trace::record_trials({coverage.tests.size(),
                        [&](size_t test, size_t /*worker*/, const Words& recording) {
                          return measure_baseline(test, recording);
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

size_t MutantRunner::count_unusable() const {
  return static_cast<size_t>(std::ranges::count(baselines_, false, &Baseline::is_usable));
}

Launch MutantRunner::launch_of(size_t test, const Words& settings,
                               std::chrono::milliseconds time) const {
  assert(test < baselines_.size() && "a mutant names a test of another run");
  Launch launch = sandboxing_.apply_to(coverage_.tests[test].launch);
  launch.environment.insert(launch.environment.begin(), settings.begin(), settings.end());
  launch.folder = baselines_[test].folder;
  launch.time = time;
  launch.memory = memory_limit;
  return launch;
}

bool MutantRunner::repeat_in(const std::string& folder, size_t test) {
  const Test& original = coverage_.tests[test];
  if (!std::filesystem::exists(original.launch.program) || !std::filesystem::exists(folder)) {
    return false;
  }
  Baseline& baseline = baselines_[test];
  baseline.folder = folder;
  const ScratchFolder log;
  // It may wait for a server that only the command starts.
  const std::chrono::milliseconds timeout = 5s + 10 * coverage_.time;
  Launch launch = launch_of(
      test, {fmt::format("{}={}", abi::mutant_log_variable, log.path().string())}, timeout);
  launch.shared_folders.push_back(log.path());
  const Sandbox sandbox(launch);
  const Clock::time_point start = Clock::now();
  baseline.behaviour = run_confined(sandbox, launch, original.input);
  baseline.time = timeout_since(start);
  // A test whose input has been deleted reaches far less than it did.
  uintmax_t bytes = 0;
  for (const std::filesystem::directory_entry& each :
       std::filesystem::recursive_directory_iterator(log.path())) {
    bytes += each.path().filename() == "infected" ? each.file_size() : 0;
  }
  return baseline.behaviour.ended_well() && 2 * bytes / sizeof(uint64_t) >= original.infected;
}

bool MutantRunner::measure_baseline(size_t test, const Words& recording) {
  const Test& original = coverage_.tests[test];
  // A host may have changed its folder before it loaded the library.
  if (!repeat_in(original.launch.folder, test) &&
      (original.shell_folder == original.launch.folder ||
       !repeat_in(original.shell_folder, test))) {
    return false;
  }
  Baseline& baseline = baselines_[test];
  const Launch launch = launch_of(test, recording, 1h);
  const Sandbox sandbox(launch);
  const Clock::time_point start = Clock::now();
  const Behaviour again = run_confined(sandbox, launch, original.input);
  baseline.recorded_time = timeout_since(start);
  baseline.has_steady_output = again == baseline.behaviour;
  baseline.is_usable =
      again.ended_well() && again.describe_ending() == baseline.behaviour.describe_ending();
  return baseline.is_usable;
}

std::chrono::milliseconds MutantRunner::run_unmutated(size_t test, SandboxCache& sandboxes) const {
  constexpr int tries = 3; // so that one flake does not end the work
  constexpr int slowest = 20;
  const Baseline& baseline = baselines_[test];
  Behaviour behaviour;
  for (int i = 0; i < tries; ++i) {
    sandboxes.discard();
    const Clock::time_point start = Clock::now();
    behaviour =
        sandboxes.run(launch_of(test, {}, slowest * baseline.time), coverage_.tests[test].input);
    if (behaviour.describe_ending() == baseline.behaviour.describe_ending()) {
      return timeout_since(start);
    }
  }
  throw Error("{}: this test {} without any mutant, and {} before{}",
              printable(join(coverage_.tests[test].launch.command, " ")),
              behaviour.describe_ending(), baseline.behaviour.describe_ending(),
              sandboxing_.is_off ? "; with --no-sandbox, a mutant may have changed its files" : "");
}

Effect MutantRunner::effect_on(size_t test, const Words& settings, SandboxCache& sandboxes) const {
  const Baseline& baseline = baselines_[test];
  const std::string& input = coverage_.tests[test].input;
  assert(baseline.is_usable && "a mutant's effect is known only against a repeatable baseline");
  Behaviour behaviour = sandboxes.run(launch_of(test, settings, baseline.time), input);
  const auto ends_otherwise = [&] {
    return behaviour.describe_ending() != baseline.behaviour.describe_ending();
  };
  // The machine may have become busy, or another mutant may have left a file behind.
  if (!behaviour.status || (sandboxing_.is_off && ends_otherwise())) {
    const std::chrono::milliseconds time = run_unmutated(test, sandboxes);
    if (!behaviour.status && time > 2 * baseline.time) {
      behaviour = sandboxes.run(launch_of(test, settings, time), input);
    }
  }
  return !behaviour.status                                               ? Effect::hang
         : ends_otherwise()                                              ? Effect::status
         : baseline.has_steady_output && behaviour != baseline.behaviour ? Effect::output
                                                                         : Effect::none;
}

Effect MutantRunner::try_mutant(const Mutant& mutant, const Words& recording) const {
  constexpr size_t most_run = 24;
  constexpr size_t most_checked = 3;
  std::vector<uint32_t> tests;
  std::ranges::copy_if(mutant.tests, std::back_inserter(tests),
                       [&](uint32_t test) { return baselines_[test].is_usable; });
  std::ranges::sort(tests, {}, [&](uint32_t test) { return mix_hash(mutant.id, test); });
  tests.resize(std::min(tests.size(), most_run));
  Words settings{fmt::format("{}={:x}", abi::mutant_variable, mutant.id)};
  Effect effect = tests.empty() ? Effect::unreached : Effect::none;
  SandboxCache sandboxes;
  // The tests on which it shows are moved to the front.
  size_t shown = 0;
  for (size_t i = 0; i < tests.size() && shown < most_checked && effect <= Effect::output; ++i) {
    const Effect own = effect_on(tests[i], settings, sandboxes);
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
    const Launch launch = launch_of(tests[i], settings, baselines_[tests[i]].recorded_time);
    if (!sandboxes.run(launch, coverage_.tests[tests[i]].input).status) {
      break;
    }
  }
  return effect;
}

std::vector<Result> MutantRunner::run(std::span<const Mutant* const> mutants,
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
  // An enforced line that a test breaks without a mutant has already kept that test from being
  // checked.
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
