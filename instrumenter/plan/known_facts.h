// The dataflow facts at one place in a function: the comparisons that hold on every path to it.
#pragma once

#include "spec/expr/expr.h"

#include <set>

namespace tacit::instrumenter {

/// Names of variables and fields.
using Names = std::set<std::string>;

/// Among the names that a statement changes, this stands for all that is reached through another.
inline constexpr const char* any_memory = "*";

class KnownFacts {
public:
  /// The facts at unreachable code, where everything holds.
  static KnownFacts unreachable();

  /// Adds a comparison, which is not bound to a point.
  void add(const spec::Expr& fact);
  /// Drops the facts that name any of these.
  void forget(const Names& changed);
  /// Keeps only the facts that also hold on the other path to this place.
  void join(const KnownFacts& other);

  [[nodiscard]] bool is_reachable() const { return is_reachable_; }
  /// In the order that they were added.
  [[nodiscard]] const std::vector<spec::Expr>& facts() const { return facts_; }

private:
  std::vector<spec::Expr> facts_;
  bool is_reachable_ = true;
};

/// The constants of `x == 1` or of `x in {1, 2}`. Any other fact has none.
std::vector<spec::Expr> values_allowed_by(const spec::Expr& fact);

} // namespace tacit::instrumenter
