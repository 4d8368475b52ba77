// Runs each mutant on a sample of the tests that it infects, and checks the spec on those runs.
#pragma once

#include "mutate/results.h"

#include <functional>
#include <set>
#include <span>

namespace tacit::mutate {

/// How mutated code is sandboxed.
struct SandboxSettings {
  std::string project; ///< a folder that tests may write to, beside their own
  bool is_off = false;

  [[nodiscard]] base::Launch apply_to(base::Launch launch) const;
};

class MutantRunner {
public:
  /// Runs each test unmutated, to see what it does and which lines it breaks.
  MutantRunner(const MutantCoverage& coverage, const spec::Spec& spec,
               std::filesystem::path shared_runtime, SandboxSettings sandboxing);

  /// The tests that could not be repeated without the command that started them.
  [[nodiscard]] size_t count_unusable() const;
  /// Tries the mutants in order until `is_over`, and returns the results of those that it tried.
  [[nodiscard]] std::vector<Result> run(std::span<const Mutant* const> mutants,
                                        const std::function<bool()>& is_over) const;

private:
  struct Baseline {
    std::string folder;
    base::Behaviour behaviour;
    std::chrono::milliseconds time{};
    std::chrono::milliseconds recorded_time{};
    bool is_usable = false;
    bool has_steady_output = false;
  };
  class SandboxCache;

  [[nodiscard]] base::Launch launch_of(size_t test, const std::vector<std::string>& settings,
                                       std::chrono::milliseconds time) const;
  bool measure_baseline(size_t test, const std::vector<std::string>& recording);
  /// Runs the test in that folder. Returns whether it ran as it had under the user's command.
  bool repeat_in(const std::string& folder, size_t test);
  Effect effect_on(size_t test, const std::vector<std::string>& settings,
                   SandboxCache& sandboxes) const;
  /// Returns a new timeout for the test. Throws an Error if it no longer ends as it did before.
  std::chrono::milliseconds run_unmutated(size_t test, SandboxCache& sandboxes) const;
  Effect try_mutant(const Mutant& mutant, const std::vector<std::string>& recording) const;

  const MutantCoverage& coverage_;
  const spec::Spec& spec_;
  std::filesystem::path shared_runtime_;
  SandboxSettings sandboxing_;
  std::vector<Baseline> baselines_;
  std::vector<std::set<size_t>> broken_; ///< the lines that each test breaks unmutated
};

} // namespace tacit::mutate
