// Runs mutants on a sample of the tests that they affect, and checks the spec on those.
#pragma once

#include "mutate/results.h"

#include <functional>
#include <set>
#include <span>

namespace tacit::mutate {

class Laboratory {
public:
  /// Runs each test unmutated, to see what it does and which lines it breaks.
  Laboratory(const Census& census, const spec::Spec& spec, std::filesystem::path shared_runtime);

  /// Tests that could not be repeated without the command that had started them.
  [[nodiscard]] size_t count_unusable() const;
  /// Of the first of those mutants, as far as it gets.
  [[nodiscard]] std::vector<Result> run(std::span<const Mutant* const> mutants,
                                        const std::function<bool()>& is_over) const;

private:
  struct Baseline {
    base::Behaviour behaviour;
    std::chrono::milliseconds time{};
    std::chrono::milliseconds recorded_time{};
    bool is_usable = false;
    bool has_steady_output = false;
  };

  bool establish(size_t test, const std::vector<std::string>& recording);
  Effect try_mutant(const Mutant& mutant, const std::vector<std::string>& recording) const;
  [[nodiscard]] base::Behaviour run_test(size_t test, std::vector<std::string> settings,
                                         std::chrono::milliseconds time) const;

  const Census& census_;
  const spec::Spec& spec_;
  std::filesystem::path shared_runtime_;
  std::vector<Baseline> baselines_;
  std::vector<std::set<size_t>> broken_; ///< the lines that each test breaks unmutated
};

} // namespace tacit::mutate
