// Decides which variables a function's probes record.
#pragma once

#include "instrumenter/plan/body_facts.h"
#include "instrumenter/plan/effects.h"
#include "instrumenter/plan/linked_types.h"
#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/plan.h"
#include "instrumenter/plan/union_tags.h"

namespace tacit::instrumenter {

class Planner {
public:
  explicit Planner(const Settings& settings)
      : settings_(settings), effects_(settings), linked_types_(settings), union_tags_(settings) {}

  /// Call it only once the whole file is parsed, because it looks into callees.
  Plan plan(const Outline& outline);

private:
  /// The function's own facts come first.
  std::vector<const BodyFacts*> facts_with_callees(const clang::FunctionDecl& function);

  const Settings& settings_;
  std::map<const clang::FunctionDecl*, BodyFacts> facts_;
  EffectFinder effects_;
  LinkedTypes linked_types_;
  UnionTags union_tags_;
};

} // namespace tacit::instrumenter
