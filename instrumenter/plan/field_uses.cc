#include "instrumenter/plan/field_uses.h"

#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;

class FieldUseFinder {
public:
  explicit FieldUseFinder(const ASTContext& context) : context_(context) {}

  FieldUses uses;

  void visit(const Stmt* statement) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(statement)) {
      visit_binary(*binary);
    } else if (const auto* unary = dyn_cast<UnaryOperator>(statement);
               unary != nullptr && unary->isIncrementDecrementOp()) {
      note(unary->getSubExpr(), uses.counters);
    } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(statement)) {
      note(subscript->getBase(), uses.subscripted);
    } else if (const auto* call = dyn_cast<CallExpr>(statement)) {
      visit_call(*call);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      visit_declarations(*declarations);
    }
    llvm::for_each(statement->children(), [this](const Stmt* child) { visit(child); });
  }

private:
  /// The field that it is, or that a variable began as a copy of.
  [[nodiscard]] const FieldDecl* field_in(const Expr* expression) const {
    expression = expression->IgnoreParenCasts();
    if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
      return copies_.lookup(reference->getDecl());
    }
    const auto* member = dyn_cast<MemberExpr>(expression);
    return member == nullptr ? nullptr : dyn_cast<FieldDecl>(member->getMemberDecl());
  }

  void note(const Expr* expression, FieldUses::Fields& fields) const {
    if (const FieldDecl* field = field_in(expression)) {
      fields.insert(field);
    }
  }

  void note_ordered(const Expr* a, const Expr* b) {
    const auto is_constant = [&](const Expr* each) {
      return each->isValueDependent() || each->isEvaluatable(context_);
    };
    // Two fields that differ, such as a size and a capacity, are no keys.
    const std::set<const FieldDecl*> fields{field_in(a), field_in(b), nullptr};
    if (fields.size() == 2 && !is_constant(a) && !is_constant(b)) {
      note(a, uses.keys);
      note(b, uses.keys);
    }
  }

  /// Two pointers that are ordered or subtracted lie in one array, and may lie just past it.
  void note_ends(const BinaryOperator& binary) {
    const FieldDecl* left = field_in(binary.getLHS());
    const FieldDecl* right = field_in(binary.getRHS());
    if (left != nullptr && right != nullptr && left != right && left->getType()->isPointerType() &&
        right->getType()->isPointerType()) {
      uses.ends.insert({left, binary.getOpcode() == BO_Sub ? left : right});
    }
  }

  void visit_binary(const BinaryOperator& binary) {
    const BinaryOperatorKind op = binary.getOpcode();
    const auto* sum = dyn_cast<BinaryOperator>(binary.getRHS()->IgnoreParenCasts());
    if (op == BO_Sub || binary.isRelationalOp()) {
      note_ends(binary);
    }
    if (binary.isRelationalOp() || op == BO_Cmp ||
        (op == BO_Sub && field_in(binary.getLHS()) == field_in(binary.getRHS()))) {
      note_ordered(binary.getLHS(), binary.getRHS());
    } else if (op == BO_AddAssign || op == BO_SubAssign ||
               (op == BO_Assign && sum != nullptr && sum->isAdditiveOp())) {
      note(binary.getLHS(), uses.counters);
    }
  }

  /// A comparison function takes two values of one type, and gives a truth value or a sign.
  void visit_call(const CallExpr& call) {
    const unsigned count = call.getNumArgs();
    const unsigned objects = isa<CXXOperatorCallExpr>(call) ? 1 : 0;
    if (count >= 2 && count <= 2 + objects && call.getType()->isIntegerType() &&
        context_.hasSameUnqualifiedType(call.getArg(count - 1)->getType(),
                                        call.getArg(count - 2)->getType())) {
      note_ordered(call.getArg(count - 2), call.getArg(count - 1));
    }
  }

  void visit_declarations(const DeclStmt& declarations) {
    for (const Decl* declaration : declarations.decls()) {
      if (const auto* variable = dyn_cast<VarDecl>(declaration);
          variable != nullptr && variable->hasInit()) {
        const FieldDecl* field = field_in(variable->getInit());
        copies_[variable] = field;
      }
    }
  }

  const ASTContext& context_;
  llvm::DenseMap<const ValueDecl*, const FieldDecl*> copies_;
};

} // namespace

FieldUses field_uses_in(ASTContext& context, const Settings& settings) {
  FieldUseFinder finder(context);
  for_each_function(*context.getTranslationUnitDecl(), settings,
                    [&](FunctionDecl& function) { finder.visit(function.getBody()); });
  return std::move(finder.uses);
}

} // namespace tacit::instrumenter
