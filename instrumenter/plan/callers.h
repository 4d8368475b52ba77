// Derives preconditions from call sites: a condition that every caller tests before it calls a
// function is a precondition of that function, if all callers are in this file.
#pragma once

#include "instrumenter/plan/call_guards.h"
#include "instrumenter/plan/effects.h"
#include "trace/model/schema.h"

#include <llvm/ADT/SetVector.h>

namespace tacit::instrumenter {

class Callers {
public:
  using FactsOf = std::function<const BodyFacts&(const clang::FunctionDecl&)>;

  Callers(const EffectFinder& effects, FactsOf facts_of)
      : effects_(effects), facts_of_(std::move(facts_of)) {}

  /// Adds to `needs` what is proved of all callers, and to `assumptions` what is only likely.
  void list(const clang::FunctionDecl& function, trace::Footprint& footprint);

private:
  using Function = const clang::FunctionDecl*;
  /// For each callee, the facts known at its calls, in the callee's own names.
  using KnownAtCalls = std::map<Function, KnownFacts>;

  struct Uses {
    llvm::SetVector<Function> callers;
    bool has_callers_elsewhere = false; ///< in a file that includes this one
    bool is_called_indirectly = false;
  };

  void find_uses(clang::ASTContext& context);
  void note_uses(const clang::Stmt* statement, Function user);
  void note_uses_by_globals(const clang::DeclContext& scope);
  [[nodiscard]] bool has_known_callers(const clang::FunctionDecl& function);

  // In the next four, `depth` is how many more levels of calls to analyse.
  KnownFacts known_on_entry(const clang::FunctionDecl& function, Certainty certainty, int depth);
  const KnownAtCalls& known_at_calls(const clang::FunctionDecl& caller, Certainty certainty,
                                     int depth);
  Names stores_of(const clang::FunctionDecl& function, int depth, const clang::Stmt& statement);
  const Names& lasting_stores_of(const clang::FunctionDecl& function, int depth);

  const EffectFinder& effects_;
  FactsOf facts_of_;
  std::optional<std::map<Function, Uses>> uses_;
  std::map<std::tuple<Function, Certainty, int>, KnownAtCalls> known_at_calls_;
  std::map<std::pair<Function, int>, Names> lasting_stores_;
};

} // namespace tacit::instrumenter
