#include "instrumenter/api/variadic_calls.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace tacit::instrumenter {
namespace {

std::optional<std::string> literal_of(const clang::Expr& argument,
                                      const clang::ASTContext& context) {
  if (const auto* text = llvm::dyn_cast<clang::StringLiteral>(argument.IgnoreParenCasts())) {
    return text->getCharByteWidth() == 1 ? std::optional(text->getBytes().str()) : std::nullopt;
  }
  clang::Expr::EvalResult result;
  if (!argument.getType()->isArithmeticType() || !argument.EvaluateAsRValue(result, context) ||
      (!result.Val.isInt() && !result.Val.isFloat())) {
    return std::nullopt;
  }
  const uint64_t bits = result.Val.isInt()
                            ? result.Val.getInt().extOrTrunc(64).getZExtValue()
                            : result.Val.getFloat().bitcastToAPInt().getLimitedValue();
  return std::string(reinterpret_cast<const char*>(&bits), sizeof bits);
}

bool is_null_pointer(const clang::Expr& argument, clang::ASTContext& context) {
  const clang::Expr& bare = *argument.IgnoreParenCasts();
  return (!argument.getType()->isIntegerType() || llvm::isa<clang::GNUNullExpr>(bare)) &&
         bare.isNullPointerConstant(context, clang::Expr::NPC_ValueDependentIsNotNull) !=
             clang::Expr::NPCK_NotNull;
}

trace::ApiValue describe_extra(const clang::Expr& argument, clang::ASTContext& context,
                               ValueDescriber& values) {
  if (is_null_pointer(argument, context)) {
    trace::ApiValue null = values.describe(context.VoidPtrTy, "");
    null.is_pinned = true;
    return null;
  }
  trace::ApiValue value = values.describe(argument.getType(), "");
  const std::optional<std::string> literal = literal_of(argument, context);
  value.literals = {literal.value_or("")};
  value.is_const = value.is_const || (value.is_text && literal); // C leaves that out
  // An enumerator often says what the next argument is.
  const auto* named = llvm::dyn_cast<clang::DeclRefExpr>(argument.IgnoreParenCasts());
  value.is_pinned = named != nullptr && llvm::isa<clang::EnumConstantDecl>(named->getDecl());
  return value;
}

} // namespace

std::optional<std::vector<trace::ApiValue>> describe_variadic_call(const clang::CallExpr& call,
                                                                   ValueDescriber& values) {
  const clang::FunctionDecl& callee = *call.getDirectCallee();
  if (callee.param_empty() || call.isInstantiationDependent()) {
    return std::nullopt;
  }
  const clang::Expr& format = *call.getArg(callee.getNumParams() - 1);
  const std::optional<std::string> literal = literal_of(format, callee.getASTContext());
  std::vector described{values.describe(format.getType(), "")};
  described[0].is_pinned = described[0].is_text || described[0].is_number();
  described[0].literals = {literal.value_or("")};
  if (described[0].is_pinned && !literal) {
    return std::nullopt;
  }
  for (unsigned i = callee.getNumParams(); i < call.getNumArgs(); ++i) {
    described.push_back(describe_extra(*call.getArg(i), callee.getASTContext(), values));
  }
  return described;
}

} // namespace tacit::instrumenter
