// Syntactic facts about one function's body: the globals and functions that it uses, which of its
// values interact, and what it branches on.
#pragma once

#include "instrumenter/driver/settings.h"
#include "instrumenter/plan/comparability.h"

#include <set>

namespace clang {
class Expr;
class FunctionDecl;
class VarDecl;
} // namespace clang

namespace tacit::instrumenter {

struct BodyFacts {
  std::vector<const clang::VarDecl*> globals;
  std::vector<const clang::FunctionDecl*> callees; ///< the user's, where defined in this file
  std::vector<std::pair<AbstractValue, AbstractValue>> interactions;
  std::vector<std::pair<AbstractValue, Use>> uses;
  std::set<const void*> assigned;    ///< variables that change after their declaration
  std::set<const void*> loop_limits; ///< as `n` in `for (...; i < n; ...)`
  std::set<const void*> subscripts;  ///< as `i` in `a[i]`
  std::vector<const clang::Expr*> tests;
  /// Each `va_arg`; they all share the body's AbstractValue.
  std::vector<const clang::Expr*> variadic_uses;
  /// Each array that is subscripted, with its subscript.
  std::vector<std::pair<const clang::Expr*, const clang::Expr*>> elements;
  std::vector<AbstractValue> counters; ///< the variables that it increments or decrements
  std::vector<int64_t> constants;      ///< those that it compares with
  std::vector<int64_t> results;        ///< the constants that it returns or stores
  /// The uses of variables that come before any change to them.
  std::set<const clang::Expr*> early_uses;
  /// What each `switch` tests, with the value of one of its cases.
  std::vector<std::pair<const clang::Expr*, const clang::Expr*>> cases;
};

/// A function's result is the AbstractValue of its canonical declaration.
BodyFacts facts_of(const clang::FunctionDecl& function, const Settings& settings);

} // namespace tacit::instrumenter
