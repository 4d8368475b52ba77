#include "instrumenter/lower/mutant_marks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/Builtins.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;

Expr* int_literal(size_t value, SourceLocation location, const ASTContext& context) {
  return IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(context.IntTy), value),
                                context.IntTy, location);
}

Expr* read_of(ValueDecl& decl, SourceLocation location, const ASTContext& context) {
  const bool is_function = isa<FunctionDecl>(decl);
  const QualType type = decl.getType();
  Expr* name = DeclRefExpr::Create(context, {}, {}, &decl, false, location, type, VK_LValue);
  return ImplicitCastExpr::Create(context, is_function ? context.getPointerType(type) : type,
                                  is_function ? CK_FunctionToPointerDecay : CK_LValueToRValue, name,
                                  nullptr, VK_PRValue, FPOptionsOverride());
}

Expr* call_of(FunctionDecl& callee, ArrayRef<Expr*> arguments, SourceRange range,
              const ASTContext& context) {
  return CallExpr::Create(context, read_of(callee, range.getBegin(), context), arguments,
                          callee.getReturnType(), VK_PRValue, range.getEnd(), FPOptionsOverride());
}

FunctionDecl* declare_function(StringRef name, QualType result, ArrayRef<QualType> parameters,
                               ASTContext& context) {
  const QualType type = context.getFunctionType(result, parameters, {});
  FunctionDecl* function = FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                                                &context.Idents.get(name), type,
                                                context.getTrivialTypeSourceInfo(type), SC_Extern);
  SmallVector<ParmVarDecl*> declared;
  for (const QualType each : parameters) {
    ParmVarDecl* parameter =
        ParmVarDecl::Create(context, function, {}, {}, nullptr, each, nullptr, SC_None, nullptr);
    parameter->setScopeInfo(0, static_cast<unsigned>(declared.size()));
    declared.push_back(parameter);
  }
  function->setParams(declared);
  function->setImplicit();
  function->addAttr(NoThrowAttr::CreateImplicit(context));
  function->addAttr(NoDebugAttr::CreateImplicit(context));
  return function;
}

// It is `constexpr T f(T value, int) { if (__builtin_is_constant_evaluated()) return value; }`. So
// what must be a constant still is one, and nothing else is folded. Clang emits only its calls.
FunctionDecl* define_mark(QualType type, const std::string& symbol, ASTContext& context) {
  FunctionDecl* test =
      declare_function("__builtin_is_constant_evaluated", context.BoolTy, {}, context);
  test->addAttr(BuiltinAttr::CreateImplicit(context, Builtin::BI__builtin_is_constant_evaluated));
  FunctionDecl* mark = declare_function(mutant_mark_name, type, {type, context.IntTy}, context);
  mark->addAttr(AsmLabelAttr::CreateImplicit(context, symbol));
  mark->setConstexprKind(ConstexprSpecKind::Constexpr);
  Stmt* result = ReturnStmt::Create(context, {}, read_of(*mark->getParamDecl(0), {}, context), {});
  Stmt* body = IfStmt::Create(context, {}, IfStatementKind::Ordinary, nullptr, nullptr,
                              call_of(*test, {}, {}, context), {}, {}, result);
  mark->setBody(CompoundStmt::Create(context, body, FPOptionsOverride(), {}, {}));
  return mark;
}

} // namespace

Expr* MutantMarks::mark(Expr* value, ASTContext& context) {
  const QualType type = value->getType().getCanonicalType().getUnqualifiedType();
  FunctionDecl*& function = functions_[type.getAsOpaquePtr()];
  if (function == nullptr) {
    function = define_mark(type, mutant_mark_symbol + std::to_string(functions_.size()), context);
  }
  return call_of(*function, {value, int_literal(entries_.size(), value->getEndLoc(), context)},
                 value->getSourceRange(), context);
}

void MutantMarks::add(FunctionDecl& function, uint64_t code) {
  ASTContext& context = function.getASTContext();
  for (Mutation& mutation : mutations_of(function, source_)) {
    auto* original = cast<Expr>(*mutation.place);
    const SourceLocation location = original->getBeginLoc();
    if (mutation.action == Mutation::Action::skip) { // if (mark(1)) statement;
      *mutation.place =
          IfStmt::Create(context, location, IfStatementKind::Ordinary, nullptr, nullptr,
                         mark(int_literal(1, location, context), context), {}, {}, original);
    } else if (mutation.action == Mutation::Action::reverse_step) { // ++*mark(&variable)
      const auto unary = [&](Expr* operand, UnaryOperatorKind kind, QualType type) {
        return UnaryOperator::Create(context, operand, kind, type,
                                     kind == UO_Deref ? VK_LValue : VK_PRValue, OK_Ordinary,
                                     location, /*CanOverflow=*/false, FPOptionsOverride());
      };
      Expr* address = unary(original, UO_AddrOf, context.getPointerType(original->getType()));
      *mutation.place = unary(mark(address, context), UO_Deref, original->getType());
    } else {
      *mutation.place = mark(original, context);
    }
    entries_.push_back({std::move(mutation), original, code});
  }
}

void MutantMarks::remove() const {
  for (const Entry& each : llvm::reverse(entries_)) {
    *each.mutation.place = each.unmarked;
  }
}

} // namespace tacit::instrumenter
