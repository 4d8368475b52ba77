// Decides which variables a function's probes record.
#pragma once

#include "instrumenter/plan/body_facts.h"
#include "instrumenter/plan/effects.h"
#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/plan.h"

namespace tacit::instrumenter {

class Planner {
public:
  explicit Planner(const Settings& settings) : settings_(settings), effects_(settings) {}

  /// Call it only once the whole file is parsed, because it looks into callees.
  Plan plan(const Outline& outline);

private:
  /// The function's own facts come first.
  std::vector<const BodyFacts*> facts_with_callees(const clang::FunctionDecl& function);

  const Settings& settings_;
  std::map<const clang::FunctionDecl*, BodyFacts> facts_;
  EffectFinder effects_;
};

} // namespace tacit::instrumenter
