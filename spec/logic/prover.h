// Decides with Z3 whether some invariants imply another.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::spec {

/// Premises imply a goal if every sample that breaks the goal also breaks a premise, given that it
/// has all the variables that they name. All expressions must be bound to the same point. A prover
/// is not thread-safe.
class Prover {
public:
  Prover();
  ~Prover();

  /// Returns true only with a proof, and never from contradictory premises. It uses the premises
  /// that share variables with the goal, and gives up after a fixed amount of work, not of time, so
  /// that it answers alike on every machine.
  bool implies(std::span<const Expr> premises, const Expr& goal);
  /// Like `implies`, but skips the test for contradiction: the premises are known to hold together.
  bool follows_from_facts(std::span<const Expr> premises, const Expr& goal);

  /// Like `implies`, but uses all the premises.
  bool implies_from_all(std::span<const Expr> premises, const Expr& goal);

  /// The indices of a minimal set of premises that implies the goal.
  std::optional<std::vector<size_t>> explain(std::span<const Expr> premises, const Expr& goal);

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What the types of the expression's variables say, such as that an unsigned one is not negative.
std::vector<Expr> type_facts(const trace::Point& point, const Expr& expr);

} // namespace tacit::spec
