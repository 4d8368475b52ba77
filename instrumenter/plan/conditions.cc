#include "instrumenter/plan/conditions.h"

#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;
using Text = std::optional<std::string>;

constexpr size_t max_conditions = 12;
constexpr size_t max_subscripts = 6;
constexpr size_t max_size = 160;

class Translator {
public:
  Translator(const FunctionDecl& function, const BodyFacts& facts)
      : function_(function), facts_(facts) {}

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
    } else if (const Text text = translate(test, 0);
               text && !constant(*test) && text->size() <= max_size) {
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
    const Text number = constant(*value);
    const Text text = number ? combine("orig(", tested, " == " + *number + ")", 0) : number;
    if (text && conditions.size() < max_conditions && !llvm::is_contained(conditions, *text)) {
      conditions.push_back(*text);
    }
  }

  Text element(const Expr* array, const Expr* index) {
    const Text position = translate(index, 0);
    return position ? combine("", array, "[orig(" + *position + ")]", 0) : position;
  }

private:
  [[nodiscard]] Text constant(const Expr& expression) const {
    Expr::EvalResult result;
    if (expression.isValueDependent()) {
      return std::nullopt;
    }
    if (expression.EvaluateAsInt(result, function_.getASTContext())) {
      return llvm::toString(result.Val.getInt(), 10);
    }
    const bool is_null =
        expression.isNullPointerConstant(function_.getASTContext(),
                                         Expr::NPC_NeverValueDependent) != Expr::NPCK_NotNull;
    return is_null ? Text("NULL") : std::nullopt;
  }

  Text translate(const Expr* expression, int depth) {
    constexpr int max_depth = 8;
    expression = expression->IgnoreParenCasts();
    if (Text value = constant(*expression); value || depth > max_depth) {
      return value;
    }
    if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
      return translate_name(*reference, depth);
    }
    if (const auto* member = dyn_cast<MemberExpr>(expression)) {
      std::string field = member->getMemberDecl()->getNameAsString();
      if (isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())) {
        return field;
      }
      return combine("", member->getBase(), (member->isArrow() ? "->" : ".") + field, depth);
    }
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
      const Text index = translate(subscript->getIdx(), depth + 1);
      return index ? combine("", subscript->getBase(), "[" + *index + "]", depth) : index;
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(expression)) {
      if (unary->isIncrementDecrementOp()) {
        return combine("(", unary->getSubExpr(),
                       unary->isPostfix()       ? ")"
                       : unary->isIncrementOp() ? " + 1)"
                                                : " - 1)",
                       depth);
      }
      const std::string sign = UnaryOperator::getOpcodeStr(unary->getOpcode()).str();
      return sign == "*" || sign == "-" || sign == "!"
                 ? combine("(" + sign, unary->getSubExpr(), ")", depth)
                 : std::nullopt;
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(expression)) {
      const Text right = binary->isAssignmentOp() || binary->isCommaOp()
                             ? std::nullopt
                             : translate(binary->getRHS(), depth + 1);
      return right ? combine("(", binary->getLHS(),
                             " " + binary->getOpcodeStr().str() + " " + *right + ")", depth)
                   : right;
    }
    const auto* call = dyn_cast<CXXMemberCallExpr>(expression);
    return call == nullptr ? std::nullopt : translate_method(*call, depth);
  }

  Text combine(const std::string& before, const Expr* inner, const std::string& after, int depth) {
    const Text text = translate(inner, depth + 1);
    return text ? Text(before + *text + after) : text;
  }

  /// A local stands for its first value, until the code changes it.
  Text translate_name(const DeclRefExpr& reference, int depth) {
    const auto* variable = dyn_cast<VarDecl>(reference.getDecl());
    if (variable == nullptr) {
      return std::nullopt;
    }
    if (isa<ParmVarDecl>(variable) || variable->isStaticLocal()) {
      return variable->getName().str();
    }
    if (variable->hasGlobalStorage()) {
      return qualified_name(*variable);
    }
    return variable->hasInit() && facts_.early_uses.contains(&reference)
               ? translate(variable->getInit(), depth + 1)
               : std::nullopt;
  }

  Text translate_method(const CXXMemberCallExpr& call, int depth) {
    if (call.getMethodDecl() == nullptr || !call.getRecordDecl()->isInStdNamespace()) {
      return std::nullopt;
    }
    const std::string name = call.getMethodDecl()->getNameAsString();
    const Expr* object = call.getImplicitObjectArgument();
    if (name == "size" || name == "length") {
      return combine("size(", object, ")", depth);
    }
    if (name == "empty") {
      return combine("(size(", object, ") == 0)", depth);
    }
    return name == "operator bool" ? translate(object, depth + 1) : std::nullopt;
  }

  const FunctionDecl& function_;
  const BodyFacts& facts_;
};

} // namespace

std::vector<std::string> conditions_of(const FunctionDecl& function, const BodyFacts& facts) {
  std::vector<std::string> conditions;
  Translator translator(function, facts);
  for (const Expr* test : facts.tests) {
    translator.add_test(test, conditions);
  }
  for (const auto& [tested, value] : facts.cases) {
    translator.add_case(tested, value, conditions);
  }
  return conditions;
}

std::vector<std::string> subscripts_of(const FunctionDecl& function, const BodyFacts& facts) {
  std::vector<std::string> subscripts;
  Translator translator(function, facts);
  for (const auto& [array, index] : facts.elements) {
    const Text text = translator.element(array, index);
    if (text && text->size() <= max_size && subscripts.size() < max_subscripts &&
        !llvm::is_contained(subscripts, *text)) {
      subscripts.push_back(*text);
    }
  }
  return subscripts;
}

} // namespace tacit::instrumenter
