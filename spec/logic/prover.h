// Decides with Z3 whether some invariants imply another.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::spec {

/// Premises imply a goal if no sample breaks the goal without breaking one of them, provided that
/// it has every variable that they name. Expressions must be bound to one point. Use one prover in
/// each thread.
class Prover {
public:
  Prover();
  ~Prover();

  /// True only with a proof, and never from premises that contradict each other. It uses the
  /// premises that are near the goal, and gives up after a fixed amount of work, so that it
  /// answers alike on every machine.
  bool implies(std::span<const Expr> premises, const Expr& goal);
  /// The same, but quicker, for premises that are known to hold together.
  bool follows_from_facts(std::span<const Expr> premises, const Expr& goal);

  /// The same, for a caller that has chosen the premises.
  bool implies_from_all(std::span<const Expr> premises, const Expr& goal);

  /// The indices of a few premises that imply the goal, none of which can be left out.
  std::optional<std::vector<size_t>> explain(std::span<const Expr> premises, const Expr& goal);

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What the types of the expression's variables say, such as that an unsigned one is not negative.
std::vector<Expr> type_facts(const trace::Point& point, const Expr& expr);

} // namespace tacit::spec
