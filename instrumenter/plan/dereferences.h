// Derives non-null preconditions: a function that dereferences a pointer, and never tests it,
// requires that it is not null.
#pragma once

#include "instrumenter/plan/body_facts.h"
#include "instrumenter/plan/effects.h"
#include "trace/model/schema.h"

#include <functional>

namespace tacit::instrumenter {

class DereferenceFinder {
public:
  using FactsOf = std::function<const BodyFacts&(const clang::FunctionDecl&)>;
  /// The pointers as a spec names them on entry, each with whether every call dereferences it.
  using Pointers = std::map<std::string, bool>;

  DereferenceFinder(const EffectFinder& effects, FactsOf facts_of)
      : effects_(effects), facts_of_(std::move(facts_of)) {}

  /// Sets `needs` and `assumptions`.
  void list(const clang::FunctionDecl& function, trace::Footprint& footprint);

private:
  class Walker;

  /// `depth` is how many more levels of calls to analyse.
  const Pointers& followed_by(const clang::FunctionDecl& function, int depth);

  const EffectFinder& effects_;
  FactsOf facts_of_;
  std::map<std::pair<const clang::FunctionDecl*, int>, Pointers> known_;
};

} // namespace tacit::instrumenter
