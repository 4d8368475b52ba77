// Tests one law on new cases, and tells a counterexample from misuse.
#pragma once

#include "api/laws/cases.h"

#include <unordered_set>

namespace tacit::api {

/// Whether a sequence meets the spec's preconditions.
using IsAdmitted = std::function<bool(const Sequence&)>;

/// What all work on one library's laws shares.
struct LawContext {
  LawContext(Exploration& exploration, Runner& judge, IsAdmitted admits, uint64_t seed)
      : library(exploration.library), runner(judge), is_admitted(std::move(admits)),
        planner(library.interface), evaluator(library, judge), cases(exploration, evaluator, seed) {
  }

  const Library& library;
  Runner& runner;
  IsAdmitted is_admitted;
  Planner planner;
  Evaluator evaluator;
  CaseMaker cases;
  size_t thoroughness = 1; ///< a factor for the cases that conjectures are drawn from
};

/// Cases by their verdicts, less those that tested nothing.
struct Verdicts {
  std::vector<Case> held;
  std::vector<Case> broken;

  /// 1 if there are none.
  [[nodiscard]] double broken_share() const;
};

class LawTester {
public:
  LawTester(LawContext& context, Plan plan) : context_(&context), plan_(std::move(plan)) {}

  /// Tries up to so many new cases. Returns those that break the law, which may be misuse.
  std::vector<Case> test(size_t count);
  /// Tries cases that do not count as tests of the law.
  [[nodiscard]] Verdicts try_out(std::vector<Case> cases) const;
  /// From now on, it also tries those cases and variations of them. A law that was narrowed is
  /// likeliest to break near the cases that broke the wider one.
  void attack_with(std::span<const Case> cases);
  /// Whether it breaks the law by valid use alone: see validity.h.
  [[nodiscard]] bool is_counterexample(const Case& each) const;
  [[nodiscard]] Case shrink(const Case& counterexample, double seconds) const;

  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// These count different cases, and different states.
  [[nodiscard]] size_t tried() const { return seen_.size(); }
  [[nodiscard]] size_t held() const { return held_; }
  [[nodiscard]] size_t states() const { return states_.size(); }
  /// Of the cases in which it held, the share whose state has a call of that operation.
  [[nodiscard]] double share_with(uint32_t operation) const;
  [[nodiscard]] std::span<const Case> attacks() const { return attacks_; }
  /// Some in which it held.
  [[nodiscard]] std::span<const Case> examples() const { return examples_; }

private:
  [[nodiscard]] Case shrink_while(Case broken, const std::function<bool(const Case&)>& is_wanted,
                                  double seconds) const;

  LawContext* context_;
  Plan plan_;
  std::unordered_set<uint64_t> seen_;
  std::unordered_set<uint64_t> states_;
  size_t held_ = 0;
  std::map<uint32_t, size_t> held_with_; ///< by operation
  std::vector<Case> examples_;
  std::vector<Case> attacks_;
  size_t attacks_made_ = 0;
};

} // namespace tacit::api
