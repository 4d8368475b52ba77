#include "instrumenter/observe/result_length.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>

#include <set>

namespace tacit::instrumenter {
namespace {

using namespace clang;

/// A variable, or what it points to.
using Counter = std::pair<const ValueDecl*, bool>;

Counter counter_in(const Expr* expression) {
  expression = expression->IgnoreParenCasts();
  const auto* unary = dyn_cast<UnaryOperator>(expression);
  if (unary != nullptr && unary->getOpcode() == UO_PostInc) {
    return counter_in(unary->getSubExpr());
  }
  const bool is_target = unary != nullptr && unary->getOpcode() == UO_Deref;
  const auto* variable =
      dyn_cast<DeclRefExpr>(is_target ? unary->getSubExpr()->IgnoreParenCasts() : expression);
  return {variable == nullptr ? nullptr : variable->getDecl(), is_target};
}

struct ArrayUses {
  std::set<Counter> returned;
  std::set<std::pair<Counter, Counter>> subscripts; ///< the array, and the index
  std::set<std::pair<Counter, Counter>> stores;     ///< the place, and the value
  std::set<Counter> incremented;

  void add(const Stmt* statement) {
    if (statement == nullptr) {
      return;
    }
    const auto* exit = dyn_cast<ReturnStmt>(statement);
    const auto* store = dyn_cast<BinaryOperator>(statement);
    const auto* step = dyn_cast<UnaryOperator>(statement);
    if (exit != nullptr && exit->getRetValue() != nullptr) {
      returned.insert(counter_in(exit->getRetValue()));
    } else if (store != nullptr && store->getOpcode() == BO_Assign) {
      stores.emplace(counter_in(store->getLHS()), counter_in(store->getRHS()));
    } else if (step != nullptr && step->isIncrementOp()) {
      incremented.insert(counter_in(step->getSubExpr()));
    } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(statement)) {
      subscripts.emplace(counter_in(element->getBase()), counter_in(element->getIdx()));
    }
    for (const Stmt* child : statement->children()) {
      add(child);
    }
  }
};

} // namespace

const ParmVarDecl* length_of_result(const FunctionDecl& function) {
  const auto may_get_length = [](const ParmVarDecl* each) {
    const QualType target = each->getType()->getPointeeType();
    return !target.isNull() && !target.isConstQualified() && target->isIntegerType() &&
           !target->isCharType();
  };
  if (!function.getReturnType()->isPointerType() ||
      llvm::none_of(function.parameters(), may_get_length)) {
    return nullptr;
  }
  ArrayUses uses;
  uses.add(function.getBody());
  llvm::SmallVector<const ParmVarDecl*> found;
  llvm::copy_if(function.parameters(), std::back_inserter(found), [&](const ParmVarDecl* each) {
    const Counter place{each, each->getType()->isPointerType()};
    return may_get_length(each) && llvm::any_of(uses.subscripts, [&](const auto& subscript) {
             const auto& [array, index] = subscript;
             return array.first != nullptr && index.first != nullptr &&
                    uses.returned.contains(array) && uses.incremented.contains(index) &&
                    (index == place || uses.stores.contains({place, index}));
           });
  });
  return found.size() == 1 ? found[0] : nullptr;
}

} // namespace tacit::instrumenter
