// What is known to be true at one place in a function, from the tests on the way there.
#pragma once

#include "spec/expr/expr.h"

#include <set>

namespace tacit::instrumenter {

/// Of variables and fields.
using Names = std::set<std::string>;

class KnownFacts {
public:
  /// For a place that no way leads to. All is true there.
  static KnownFacts unreachable();

  /// A comparison, which is not bound to a point.
  void add(const spec::Expr& fact);
  /// Drops the facts that name any of these.
  void forget(const Names& changed);
  /// Keeps what is also true on the other way to this place.
  void join(const KnownFacts& other);

  [[nodiscard]] bool is_reachable() const { return is_reachable_; }
  /// The latest comes last.
  [[nodiscard]] const std::vector<spec::Expr>& facts() const { return facts_; }

private:
  std::vector<spec::Expr> facts_;
  bool is_reachable_ = true;
};

/// The constants of `x == 1` or of `x in {1, 2}`. Any other fact has none.
std::vector<spec::Expr> values_allowed_by(const spec::Expr& fact);

} // namespace tacit::instrumenter
