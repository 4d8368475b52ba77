#include "instrumenter/plan/exactness.h"

#include "base/among.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

#include <map>

namespace tacit::instrumenter {

using namespace clang;

namespace {

bool keeps_value(const CastExpr& cast, const ASTContext& context) {
  if (cast.getCastKind() != CK_IntegralCast) {
    return base::is_among(cast.getCastKind(),
                          {CK_LValueToRValue, CK_NoOp, CK_ArrayToPointerDecay, CK_BitCast,
                           CK_FunctionToPointerDecay, CK_DerivedToBase, CK_UncheckedDerivedToBase});
  }
  const QualType from = cast.getSubExpr()->getType();
  const QualType to = cast.getType();
  const bool widens = context.getIntWidth(to) > context.getIntWidth(from);
  const bool narrows = context.getIntWidth(to) < context.getIntWidth(from);
  if (from->isEnumeralType() || from->isSignedIntegerType() == to->isSignedIntegerType()) {
    return !narrows;
  }
  return widens && to->isSignedIntegerType();
}

bool may_wrap(const Expr& expression) {
  const auto* binary = dyn_cast<BinaryOperator>(&expression);
  const auto* unary = dyn_cast<UnaryOperator>(&expression);
  const bool is_arithmetic =
      (binary != nullptr &&
       base::is_among(binary->getOpcode(), {BO_Add, BO_Sub, BO_Mul, BO_Shl})) ||
      (unary != nullptr && base::is_among(unary->getOpcode(), {UO_Minus, UO_Not}));
  return is_arithmetic && expression.getType()->isUnsignedIntegerType();
}

/// The operand that a statement only reads, or only stores to.
const Expr* plainly_used_by(const Stmt& statement) {
  if (const auto* cast = dyn_cast<CastExpr>(&statement)) {
    return cast->getCastKind() == CK_LValueToRValue ? cast->getSubExpr() : nullptr;
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(&statement)) {
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  }
  const auto* unary = dyn_cast<UnaryOperator>(&statement);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

class NameSorter {
public:
  void visit(const Stmt* statement) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* each : declarations->decls()) {
        if (const auto* local = dyn_cast<VarDecl>(each)) {
          declared_[local->getNameAsString()] = local;
        }
      }
    }
    if (const Expr* operand = plainly_used_by(*statement)) {
      plain_uses_.insert(operand->IgnoreParens());
    }
    if (const auto* reference = dyn_cast<DeclRefExpr>(statement)) {
      const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
      const bool is_plain_local = variable != nullptr && variable->hasLocalStorage() &&
                                  !variable->getType()->isReferenceType() &&
                                  !reference->refersToEnclosingVariableOrCapture();
      add(*reference->getDecl(), is_plain_local && plain_uses_.contains(reference));
    } else if (const auto* member = dyn_cast<MemberExpr>(statement);
               member != nullptr && isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())) {
      add(*member->getMemberDecl(), /*is_private=*/false);
    }
    llvm::for_each(statement->children(), [this](const Stmt* child) { visit(child); });
  }

  [[nodiscard]] const UnsafeNames& names() const { return names_; }

private:
  void add(const ValueDecl& variable, bool is_private) {
    const std::string name = variable.getNameAsString();
    if (const auto latest = declared_.find(name);
        latest != declared_.end() && latest->second != &variable) {
      names_.ambiguous.insert(name);
    }
    if (!is_private) {
      names_.aliased.insert(name);
    }
  }

  UnsafeNames names_;
  std::set<const Expr*> plain_uses_;
  std::map<std::string, const Decl*> declared_; ///< the latest local of each name
};

} // namespace

bool has_exact_value(const Expr& expression, const ASTContext& context) {
  if (!expression.isValueDependent() && expression.isEvaluatable(context)) {
    // A constant is translated without the conversions around it.
    Expr::EvalResult converted;
    Expr::EvalResult written;
    return !expression.EvaluateAsInt(converted, context) ||
           !expression.IgnoreParenCasts()->EvaluateAsInt(written, context) ||
           llvm::APSInt::isSameValue(converted.Val.getInt(), written.Val.getInt());
  }
  // An index that wraps is out of bounds.
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&expression)) {
    return has_exact_value(*subscript->getBase(), context);
  }
  const auto* cast = dyn_cast<CastExpr>(&expression);
  if (may_wrap(expression) || (cast != nullptr && !keeps_value(*cast, context))) {
    return false;
  }
  return llvm::all_of(expression.children(), [&](const Stmt* child) {
    const auto* operand = dyn_cast_or_null<Expr>(child);
    return operand == nullptr || has_exact_value(*operand, context);
  });
}

UnsafeNames unsafe_names_in(const FunctionDecl& function) {
  NameSorter sorter;
  sorter.visit(function.getBody());
  return sorter.names();
}

} // namespace tacit::instrumenter
