// What must be so for a caller's test to prove a fact, and not only to suggest it.
#pragma once

#include "instrumenter/plan/known_facts.h"

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
} // namespace clang

namespace tacit::instrumenter {

/// Whether it has the same value in a spec, whose arithmetic never wraps and has no conversions.
bool has_exact_value(const clang::Expr& expression, const clang::ASTContext& context);

/// The names in a function's body that facts cannot rely on.
struct UnsafeNames {
  Names aliased;   ///< a store through any pointer may change them
  Names ambiguous; ///< each is used again after an inner variable has hidden it
};
UnsafeNames unsafe_names_in(const clang::FunctionDecl& function);

} // namespace tacit::instrumenter
