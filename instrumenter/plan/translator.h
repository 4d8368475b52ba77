// Translates an expression of the program into a spec's syntax, where that is possible.
#pragma once

#include "instrumenter/plan/body_facts.h"

#include <optional>

namespace clang {
class CXXMemberCallExpr;
class DeclRefExpr;
} // namespace clang

namespace tacit::instrumenter {

/// Empty if the expression has no translation. A text may name an unrecorded variable, and
/// inference then drops it.
using Text = std::optional<std::string>;

class Translator {
public:
  /// `result` is a local that stands for the function's result.
  Translator(const clang::FunctionDecl& function, const BodyFacts& facts,
             const clang::VarDecl* result = nullptr)
      : function_(function), facts_(facts), result_(result) {}

  /// A translator that keeps the names of locals, for facts that hold within the body.
  static Translator with_locals(const clang::FunctionDecl& function, const BodyFacts& facts);

  [[nodiscard]] Text constant(const clang::Expr& expression) const;
  [[nodiscard]] Text translate(const clang::Expr* expression, int depth = 0) const;
  [[nodiscard]] Text combine(const std::string& before, const clang::Expr* inner,
                             const std::string& after, int depth = 0) const;

private:
  [[nodiscard]] Text translate_name(const clang::DeclRefExpr& reference, int depth) const;
  [[nodiscard]] Text translate_accessor(const clang::CXXMemberCallExpr& call, int depth) const;
  [[nodiscard]] Text translate_method(const clang::CXXMemberCallExpr& call, int depth) const;
  [[nodiscard]] Text translate_operator(const clang::Expr& expression, int depth) const;

  const clang::FunctionDecl& function_;
  const BodyFacts& facts_;
  const clang::VarDecl* result_;
  bool names_locals_ = false;
};

} // namespace tacit::instrumenter
