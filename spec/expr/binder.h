// Ties an expression's names to a point's variables, and checks its types.
#pragma once

#include "spec/expr/parser.h"

namespace tacit::spec {

/// The point has no variable, enumerator or return site of that name.
class UnknownName : public ExprError {
public:
  using ExprError::ExprError;
};

/// Binds a parsed expression, or rebinds one that is bound to another point. Throws an ExprError.
Expr bind_condition(const Expr& expr, const trace::Point& point);
/// Like `bind_condition`, but returns null instead of throwing.
Expr try_bind(const Expr& expr, const trace::Point& point);
/// Parses and binds a text from the instrumenter. Returns null if it names an unrecorded variable.
Expr parse_and_bind(std::string_view text, const trace::Point& point);

/// Throws an ExprError for the likes of `x == 1 || 2` and `x & 4 == 4`, which are valid C but never
/// what was meant.
void reject_operator_mistakes(const Expr& bound);

/// The unbound line `modifies(...)` that lists what the point's function writes.
Expr modifies_of(const trace::Point& point);

/// The bound condition that the function left by that return statement: `at("return -1")`.
Expr at_site(const trace::Point& point, size_t site);

} // namespace tacit::spec
