// Decides which variables a function's probes record.
#pragma once

#include "instrumenter/plan/body_facts.h"
#include "instrumenter/plan/callers.h"
#include "instrumenter/plan/dereferences.h"
#include "instrumenter/plan/discarded_conditions.h"
#include "instrumenter/plan/effects.h"
#include "instrumenter/plan/handles.h"
#include "instrumenter/plan/linked_types.h"
#include "instrumenter/plan/named_constants.h"
#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/plan.h"
#include "instrumenter/plan/union_tags.h"

namespace tacit::instrumenter {

class Planner {
public:
  Planner(const Settings& settings, const DiscardedConditions& discarded);

  /// Call it only once the whole file is parsed, because it looks into callees.
  Plan plan(const Outline& outline);

private:
  const BodyFacts& facts_in(const clang::FunctionDecl& function);
  /// The function's assertions, and the preconditions that its code and its callers imply.
  trace::Footprint contract_of(const clang::FunctionDecl& function);
  /// The function's own facts come first.
  std::vector<const BodyFacts*> facts_with_callees(const clang::FunctionDecl& function);

  const Settings& settings_;
  std::map<const clang::FunctionDecl*, BodyFacts> facts_;
  EffectFinder effects_;
  LinkedTypes linked_types_;
  UnionTags union_tags_;
  const DiscardedConditions& discarded_;
  DereferenceFinder dereferences_;
  Callers callers_;
  NamedConstants constants_;
  HandleFinder handles_{effects_};
};

} // namespace tacit::instrumenter
