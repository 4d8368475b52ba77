#include "instrumenter/plan/conditions.h"
#include "instrumenter/plan/translator.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <llvm/ADT/StringExtras.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;

constexpr size_t max_conditions = 12;
constexpr size_t max_subscripts = 6;
constexpr size_t max_condition_size = 160;

class ConditionFinder {
public:
  ConditionFinder(const FunctionDecl& function, const BodyFacts& facts)
      : translator_(function, facts) {}

  /// A test that has no translation as a whole may have parts that do.
  void add_test(const Expr* test, std::vector<std::string>& conditions) {
    test = test->IgnoreUnlessSpelledInSource()->IgnoreParenImpCasts();
    const auto* binary = dyn_cast<BinaryOperator>(test);
    const auto* unary = dyn_cast<UnaryOperator>(test);
    const auto* call = dyn_cast<CallExpr>(test);
    if (unary != nullptr && unary->getOpcode() == UO_LNot) {
      add_test(unary->getSubExpr(), conditions);
    } else if (binary != nullptr && binary->isCommaOp()) {
      add_test(binary->getRHS(), conditions);
    } else if (call != nullptr && call->getBuiltinCallee() == Builtin::BI__builtin_expect) {
      add_test(call->getArg(0), conditions);
    } else if (const Text text = translator_.translate(test);
               text && !translator_.constant(*test) && text->size() <= max_condition_size) {
      const std::string condition = "orig(" + *text + ")";
      if (conditions.size() < max_conditions && !llvm::is_contained(conditions, condition)) {
        conditions.push_back(condition);
      }
    }
    if (binary != nullptr && binary->isLogicalOp()) {
      add_test(binary->getLHS(), conditions);
      add_test(binary->getRHS(), conditions);
    }
  }

  void add_case(const Expr* tested, const Expr* value, std::vector<std::string>& conditions) {
    const Text number = translator_.constant(*value);
    const Text text =
        number ? translator_.combine("orig(", tested, " == " + *number + ")") : number;
    if (text && conditions.size() < max_conditions && !llvm::is_contained(conditions, *text)) {
      conditions.push_back(*text);
    }
  }

  Text element(const Expr* array, const Expr* index) {
    const Text position = translator_.translate(index);
    return position ? translator_.combine("", array, "[orig(" + *position + ")]") : position;
  }

private:
  Translator translator_;
};

} // namespace

std::vector<std::string> conditions_of(const FunctionDecl& function, const BodyFacts& facts) {
  std::vector<std::string> conditions;
  ConditionFinder finder(function, facts);
  for (const Expr* test : facts.tests) {
    finder.add_test(test, conditions);
  }
  for (const auto& [tested, value] : facts.cases) {
    finder.add_case(tested, value, conditions);
  }
  return conditions;
}

std::vector<std::string> subscripts_of(const FunctionDecl& function, const BodyFacts& facts) {
  std::vector<std::string> subscripts;
  ConditionFinder finder(function, facts);
  for (const auto& [array, index] : facts.elements) {
    const Text text = finder.element(array, index);
    if (text && text->size() <= max_condition_size && subscripts.size() < max_subscripts &&
        !llvm::is_contained(subscripts, *text)) {
      subscripts.push_back(*text);
    }
  }
  return subscripts;
}

} // namespace tacit::instrumenter
