// Runs mutants on a sample of the tests that they affect, and checks the spec on those.
#pragma once

#include "mutate/results.h"

#include <functional>
#include <set>
#include <span>

namespace tacit::mutate {

/// How faulty code is run.
struct Confinement {
  std::string project; ///< a folder that tests may write to, beside their own
  bool is_off = false;

  [[nodiscard]] base::Launch apply_to(base::Launch launch) const;
};

class Laboratory {
public:
  /// Runs each test unmutated, to see what it does and which lines it breaks.
  Laboratory(const Census& census, const spec::Spec& spec, std::filesystem::path shared_runtime,
             Confinement confinement);

  /// Tests that could not be repeated without the command that had started them.
  [[nodiscard]] size_t count_unusable() const;
  /// Of the first of those mutants, as far as it gets.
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
  class Runner;

  [[nodiscard]] base::Launch launch_of(size_t test, const std::vector<std::string>& settings,
                                       std::chrono::milliseconds time) const;
  bool establish(size_t test, const std::vector<std::string>& recording);
  /// Returns whether it ran as it had under the command.
  bool repeat_in(const std::string& folder, size_t test);
  Effect effect_on(size_t test, const std::vector<std::string>& settings, Runner& runner) const;
  /// Returns the time that it may take now. Throws an Error if it ends as it did not before.
  std::chrono::milliseconds run_unmutated(size_t test, Runner& runner) const;
  Effect try_mutant(const Mutant& mutant, const std::vector<std::string>& recording) const;

  const Census& census_;
  const spec::Spec& spec_;
  std::filesystem::path shared_runtime_;
  Confinement confinement_;
  std::vector<Baseline> baselines_;
  std::vector<std::set<size_t>> broken_; ///< the lines that each test breaks unmutated
};

} // namespace tacit::mutate
