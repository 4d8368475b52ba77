#include "instrumenter/plan/translator.h"

#include "base/text.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>

namespace tacit::instrumenter {

using namespace base;
using namespace clang;
namespace {

bool is_through_a_pointer(const MemberExpr& member) {
  const auto* outer = dyn_cast<MemberExpr>(member.getBase()->IgnoreParenImpCasts());
  return member.isArrow() || (outer != nullptr && outer->getMemberDecl()->getDeclName().isEmpty() &&
                              is_through_a_pointer(*outer));
}

/// Whether a cast around it drops a fraction or high bits. A spec's arithmetic is exact.
bool may_lose_value(const Expr& expression, const ASTContext& context) {
  const auto* cast = dyn_cast<CastExpr>(expression.IgnoreParens());
  if (cast == nullptr) {
    return false;
  }
  const bool narrows =
      cast->getCastKind() == CK_IntegralCast && !cast->getType()->isCharType() &&
      context.getIntWidth(cast->getType()) < context.getIntWidth(cast->getSubExpr()->getType()) &&
      context.getIntWidth(cast->getType()) < context.getIntWidth(context.IntTy);
  return cast->getCastKind() == CK_FloatingToIntegral || narrows ||
         may_lose_value(*cast->getSubExpr(), context);
}

/// Null if the body has several statements. The mark at the start of an instrumented body does not
/// count.
const Stmt* only_statement_of(const CompoundStmt& body) {
  const auto* first = dyn_cast_or_null<CompoundStmt>(body.body_front());
  const auto* mark = first == nullptr ? nullptr : dyn_cast_or_null<DeclStmt>(first->body_front());
  const bool is_marked =
      mark != nullptr && mark->isSingleDecl() && mark->getSingleDecl()->isImplicit();
  return body.size() == (is_marked ? 2 : 1) ? body.body_back() : nullptr;
}

/// Such as `Mark *mark = &marks[i]`, if that never changes.
bool is_an_alias(const VarDecl& local, const BodyFacts& facts) {
  const auto* address =
      local.hasInit() ? dyn_cast<UnaryOperator>(local.getInit()->IgnoreParenCasts()) : nullptr;
  return address != nullptr && address->getOpcode() == UO_AddrOf &&
         !facts.assigned.contains(&local);
}

} // namespace

Translator Translator::with_locals(const FunctionDecl& function, const BodyFacts& facts) {
  Translator translator(function, facts);
  translator.names_locals_ = true;
  return translator;
}

Text Translator::constant(const Expr& expression) const {
  Expr::EvalResult result;
  if (expression.isValueDependent()) {
    return std::nullopt;
  }
  if (expression.EvaluateAsInt(result, function_.getASTContext())) {
    return llvm::toString(result.Val.getInt(), 10);
  }
  const bool is_null =
      expression.isNullPointerConstant(function_.getASTContext(), Expr::NPC_NeverValueDependent) !=
      Expr::NPCK_NotNull;
  return is_null ? Text("NULL") : std::nullopt;
}

Text Translator::translate(const Expr* expression, int depth) const {
  constexpr int max_depth = 8;
  const bool is_cut = may_lose_value(*expression, function_.getASTContext());
  expression = expression->IgnoreParenCasts()->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
  if (Text value = constant(*expression); value || is_cut || depth > max_depth) {
    return value;
  }
  if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
    return translate_name(*reference, depth);
  }
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    std::string field = member->getMemberDecl()->getNameAsString();
    if (isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())) {
      const bool is_hidden = llvm::any_of(function_.parameters(), [&](const ParmVarDecl* each) {
        return each->getName() == field;
      });
      return (is_hidden ? "this->" : "") + field;
    }
    // `mark->ch`, where `mark` is `&marks[i]`.
    Text base = translate(member->getBase(), depth + 1);
    const bool is_an_address = base && base->starts_with("(&");
    if (!base || field.empty()) { // an anonymous struct or union adds nothing to the name
      return base;
    }
    return is_an_address ? base->substr(2, base->size() - 3) + "." + field
                         : *base + (is_through_a_pointer(*member) ? "->" : ".") + field;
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
    // A text is recorded as a whole, and its first character has no other name.
    if (names_locals_ && unary->getOpcode() == UO_Deref && unary->getType()->isCharType()) {
      return combine("", unary->getSubExpr(), "[0]", depth);
    }
    const std::string sign = UnaryOperator::getOpcodeStr(unary->getOpcode()).str();
    return is_one_of(sign, "* - ! ~ &") ? combine("(" + sign, unary->getSubExpr(), ")", depth)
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
  return call == nullptr ? translate_operator(*expression, depth) : translate_method(*call, depth);
}

Text Translator::combine(const std::string& before, const Expr* inner, const std::string& after,
                         int depth) const {
  const Text text = translate(inner, depth + 1);
  return text ? Text(before + *text + after) : text;
}

/// A local stands for its first value, until the code changes it.
Text Translator::translate_name(const DeclRefExpr& reference, int depth) const {
  const auto* variable = dyn_cast<VarDecl>(reference.getDecl());
  if (variable == nullptr) {
    return std::nullopt;
  }
  if (variable == result_) {
    return "return";
  }
  if (isa<ParmVarDecl>(variable) || variable->isStaticLocal()) {
    return variable->getName().str();
  }
  if (variable->hasGlobalStorage()) {
    return qualified_name(*variable);
  }
  if (names_locals_ && !is_an_alias(*variable, facts_)) {
    return variable->getName().str();
  }
  return variable->hasInit() && facts_.early_uses.contains(&reference)
             ? translate(variable->getInit(), depth + 1)
             : std::nullopt;
}

/// An accessor stands for what it returns. Of another object, that must be a field.
Text Translator::translate_accessor(const CXXMemberCallExpr& call, int depth) const {
  const auto* body = dyn_cast_or_null<CompoundStmt>(call.getMethodDecl()->getBody());
  const auto* last =
      body == nullptr ? nullptr : dyn_cast_or_null<ReturnStmt>(only_statement_of(*body));
  if (last == nullptr || last->getRetValue() == nullptr || call.getNumArgs() > 0 ||
      call.getMethodDecl()->isVirtual()) {
    return std::nullopt;
  }
  const Expr* object = call.getImplicitObjectArgument()->IgnoreParenImpCasts();
  if (isa<CXXThisExpr>(object)) {
    return translate(last->getRetValue(), depth + 1);
  }
  const auto* field = dyn_cast<MemberExpr>(last->getRetValue()->IgnoreParenCasts());
  return field != nullptr && isa<CXXThisExpr>(field->getBase()->IgnoreParenImpCasts())
             ? combine("", object,
                       (object->getType()->isPointerType() ? "->" : ".") +
                           field->getMemberDecl()->getNameAsString(),
                       depth)
             : std::nullopt;
}

Text Translator::translate_method(const CXXMemberCallExpr& call, int depth) const {
  if (call.getMethodDecl() == nullptr) {
    return std::nullopt;
  }
  if (!call.getRecordDecl()->isInStdNamespace()) {
    return translate_accessor(call, depth);
  }
  const std::string name = call.getMethodDecl()->getNameAsString();
  const Expr* object = call.getImplicitObjectArgument();
  if (name == "size" || name == "length") {
    return combine("size(", object, ")", depth);
  }
  if (name == "empty") {
    return combine("(size(", object, ") == 0)", depth);
  }
  return name == "operator bool" || name == "get" ? translate(object, depth + 1) : std::nullopt;
}

/// The operators of smart pointers and of containers, and the library's functions that a spec has
/// too.
Text Translator::translate_operator(const Expr& expression, int depth) const {
  const auto* call = dyn_cast<CallExpr>(&expression);
  const FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
  if (callee == nullptr ||
      !callee->getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace() ||
      call->getNumArgs() == 0) {
    return std::nullopt;
  }
  const std::string name = callee->getNameAsString();
  if (call->getNumArgs() == 1) {
    return name == "operator->" || name == "move" || name == "forward"
               ? translate(call->getArg(0), depth + 1)
               : std::nullopt;
  }
  const Text second =
      call->getNumArgs() == 2 ? translate(call->getArg(1), depth + 1) : std::nullopt;
  if (second && name == "operator[]") {
    return combine("", call->getArg(0), "[" + *second + "]", depth);
  }
  return second && (name == "min" || name == "max")
             ? combine(name + "(", call->getArg(0), ", " + *second + ")", depth)
             : std::nullopt;
}

} // namespace tacit::instrumenter
