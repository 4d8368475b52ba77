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
        planner(library.interface), evaluator(library, judge), cases(exploration, seed) {}

  const Library& library;
  Runner& runner;
  IsAdmitted is_admitted;
  Planner planner;
  Evaluator evaluator;
  CaseMaker cases;
};

class LawTester {
public:
  LawTester(LawContext& context, Plan plan) : context_(&context), plan_(std::move(plan)) {}

  /// Tries up to so many new cases. Returns those that break the law, which may be misuse.
  std::vector<Case> test(size_t count);
  /// Whether it breaks the law by valid use alone: see validity.h.
  [[nodiscard]] bool is_counterexample(const Case& each) const;
  [[nodiscard]] Case shrink(Case counterexample, double seconds) const;

  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// These count different cases, and different states.
  [[nodiscard]] size_t tried() const { return seen_.size(); }
  [[nodiscard]] size_t held() const { return held_; }
  [[nodiscard]] size_t states() const { return states_.size(); }
  /// Some in which it held.
  [[nodiscard]] std::span<const Case> examples() const { return examples_; }

private:
  LawContext* context_;
  Plan plan_;
  std::unordered_set<uint64_t> seen_;
  std::unordered_set<uint64_t> states_;
  size_t held_ = 0;
  std::vector<Case> examples_;
};

} // namespace tacit::api
