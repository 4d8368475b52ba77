// Ties an expression's names to a point's variables, and checks its types.
#pragma once

#include "spec/expr/parser.h"

namespace tacit::spec {

/// The point has no variable, enumerator or return site of that name.
class UnknownName : public ExprError {
public:
  using ExprError::ExprError;
};

/// Takes a parsed expression, or one that is bound to another point. Throws an ExprError.
Expr bind_condition(const Expr& expr, const trace::Point& point);
/// Null where that would throw.
Expr try_bind(const Expr& expr, const trace::Point& point);
/// The same, for a text that the instrumenter wrote, which may name what is not recorded.
Expr parse_and_bind(std::string_view text, const trace::Point& point);

/// Throws an ExprError for `x == 1 || 2` and `x & 4 == 4`, which C reads as nobody means them.
void refuse_slips(const Expr& bound);

/// `modifies(...)` with the point's writes, which is not bound.
Expr modifies_of(const trace::Point& point);

/// `at("return -1")`, bound.
Expr at_site(const trace::Point& point, size_t site);

} // namespace tacit::spec
