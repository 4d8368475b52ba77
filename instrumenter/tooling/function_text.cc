#include "instrumenter/tooling/function_text.h"

#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/type_layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace tacit::instrumenter {

using namespace trace;

namespace {

using namespace clang;

size_t offset_of(SourceLocation location, const ASTContext& context) {
  return context.getSourceManager().getFileOffset(
      context.getSourceManager().getExpansionLoc(location));
}

void survey(const Stmt& statement, FunctionText& text) {
  const auto* cast = dyn_cast<ImplicitCastExpr>(&statement);
  if (cast != nullptr && cast->getCastKind() == CK_LValueToRValue &&
      isa<DeclRefExpr>(cast->getSubExpr()->IgnoreParens())) {
    return; // only read
  }
  if (const auto* use = dyn_cast<DeclRefExpr>(&statement)) {
    if (isa<ParmVarDecl>(use->getDecl()) && !use->getDecl()->getType()->isReferenceType()) {
      text.changed.insert(use->getDecl()->getNameAsString());
    } else if (isa<FunctionDecl>(use->getDecl())) {
      text.named_functions.insert(qualified_name(*use->getDecl()));
    }
  }
  if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
    for (const Decl* each : declarations->decls()) {
      if (const auto* local = dyn_cast<VarDecl>(each)) {
        text.locals.insert(local->getNameAsString());
        const CXXRecordDecl* record = local->getType()->getAsCXXRecordDecl();
        if (local->hasAttr<CleanupAttr>() ||
            (record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor() &&
             !record->isInStdNamespace())) {
          text.no_exit_code = "a local's destructor runs after the last statement";
        }
      }
    }
  }
  for (const Stmt* child : statement.children()) {
    if (child != nullptr) {
      survey(*child, text);
    }
  }
}

void find_returns(const Outline& outline, const ASTContext& context, FunctionText& text) {
  const SourceManager& sources = context.getSourceManager();
  for (const Outline::Return& each : outline.returns) {
    if (each.statement == nullptr) {
      text.reaches_end = true;
    } else if (each.statement->getBeginLoc().isMacroID() || isa<AttributedStmt>(*each.place) ||
               sources.getFileID(each.statement->getBeginLoc()) !=
                   sources.getFileID(outline.function->getBody()->getBeginLoc())) {
      text.no_exit_code = "a return is in a macro or another file, or has an attribute";
    } else {
      const SourceLocation last = sources.getExpansionRange(each.statement->getEndLoc()).getEnd();
      text.returns.emplace_back(
          offset_of(each.statement->getBeginLoc(), context),
          offset_of(last, context) +
              Lexer::MeasureTokenLength(last, sources, context.getLangOpts()));
    }
  }
}

void find_only_exit(const Outline& outline, FunctionText& text) {
  const auto* body = dyn_cast<CompoundStmt>(outline.function->getBody());
  if (body == nullptr || outline.returns.size() != 1) {
    return;
  }
  if (text.reaches_end) {
    text.only_exit = text.end;
    return;
  }
  const auto* last = dyn_cast<ReturnStmt>(body->body_back());
  const Expr* value = last == nullptr || text.returns.empty() ? nullptr : last->getRetValue();
  const auto* name =
      value == nullptr ? nullptr : dyn_cast<DeclRefExpr>(value->IgnoreParenImpCasts());
  if (name != nullptr && isa<VarDecl>(name->getDecl()) && !name->hasQualifier() &&
      outline.function->getASTContext().hasSameUnqualifiedType(name->getType(),
                                                               outline.function->getReturnType())) {
    text.only_exit = text.returns[0].first;
    text.result_name = name->getDecl()->getNameAsString();
  }
}

/// Older C wants declarations before statements.
size_t offset_after_declarations(const FunctionDecl& function, const FunctionText& text) {
  const ASTContext& context = function.getASTContext();
  const auto is_hidden = [&](const Variable& each) {
    return text.locals.contains(each.path.root());
  };
  size_t offset = text.body;
  if (text.is_cplusplus || llvm::any_of(text.schema.probes[0].variables, is_hidden)) {
    return offset;
  }
  const auto acts = [&](const Stmt* value) { return cast<Expr>(value)->HasSideEffects(context); };
  for (const Stmt* statement : function.getBody()->children()) {
    if (!isa<DeclStmt>(statement) || statement->getEndLoc().isMacroID() ||
        llvm::any_of(statement->children(), acts)) {
      break;
    }
    // A comment that ends with the line stays with its declaration.
    const StringRef rest =
        StringRef(context.getSourceManager().getCharacterData(statement->getEndLoc()) + 1)
            .take_until([](char c) { return c == '\r' || c == '\n'; });
    const bool is_comment = rest.ltrim().starts_with("//") ||
                            (rest.ltrim().starts_with("/*") && rest.find("*/") + 2 == rest.size());
    offset = offset_of(statement->getEndLoc(), context) + 1 + (is_comment ? rest.size() : 0);
  }
  return offset;
}

void describe_result(const FunctionDecl& function, FunctionText& text) {
  const QualType type = function.getReturnType();
  if (type->isVoidType()) {
    return;
  }
  if (text.is_cplusplus && !type->isScalarType() && !type->isLValueReferenceType()) {
    text.no_exit_code = "naming the returned object would change how it is made";
  }
  llvm::raw_string_ostream out(text.result);
  PrintingPolicy policy = function.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  type.print(out, policy, "tacit_result");
}

/// False for what a macro writes, and for what the compiler provides, as the struct in a `va_list`.
bool is_written_in_a_file(const Decl& decl) {
  const SourceManager& sources = decl.getASTContext().getSourceManager();
  return decl.getBeginLoc().isFileID() &&
         sources.getFileEntryRefForID(sources.getFileID(decl.getBeginLoc())).has_value();
}

void find_types_and_globals(const FunctionDecl& function, FunctionText& text) {
  const ASTContext& context = function.getASTContext();
  const auto add_type = [&](QualType type) {
    if (const RecordDecl* record =
            type->getPointeeType().isNull() ? nullptr : struct_of(type->getPointeeType());
        record != nullptr && is_written_in_a_file(*record) &&
        !isa<ClassTemplateSpecializationDecl>(record)) {
      text.types[qualified_name(*record)] = {file_of(*record),
                                             offset_of(record->getBeginLoc(), context)};
    }
  };
  add_type(function.getReturnType());
  llvm::for_each(function.parameters(),
                 [&](const ParmVarDecl* each) { add_type(each->getType()); });
  if (const auto* method = dyn_cast<CXXMethodDecl>(&function);
      method != nullptr && method->isImplicitObjectMemberFunction()) {
    add_type(method->getThisType());
  }
  for (const Variable& variable : text.schema.probes[0].variables) {
    if (variable.origin == Origin::global) {
      const std::string& name = variable.path.root();
      const auto found =
          context.getTranslationUnitDecl()->lookup(&context.Idents.get(StringRef(name).ltrim(':')));
      if (llvm::none_of(found, [&](const NamedDecl* each) {
            return isa<VarDecl>(each) &&
                   context.getSourceManager().isBeforeInTranslationUnit(
                       each->getCanonicalDecl()->getLocation(), function.getBeginLoc());
          })) {
        text.later_globals.insert(name);
      }
    }
  }
}

} // namespace

FunctionText text_of(const Outline& outline, const FunctionSchema& schema) {
  const FunctionDecl& function = *outline.function;
  const ASTContext& context = function.getASTContext();
  const Stmt& body = *function.getBody();
  FunctionText text{.schema = schema,
                    .is_cplusplus = context.getLangOpts().CPlusPlus != 0,
                    .begin = offset_of(function.getBeginLoc(), context),
                    .body = offset_of(body.getBeginLoc(), context) + 1,
                    .end = offset_of(body.getEndLoc(), context)};
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  if (function.isTemplateInstantiation()) {
    text.no_text = "it holds of one instantiation of a template";
  } else if (outline.is_coroutine) {
    text.no_text = "the function is a coroutine";
  } else if (function.getParentFunctionOrMethod() != nullptr ||
             (method != nullptr && method->getParent()->isLambda())) {
    text.no_text = "the function is a lambda or is local";
  } else if (body.getBeginLoc().isMacroID() || body.getEndLoc().isMacroID() ||
             function.isDefaulted()) {
    text.no_text = "a macro or the compiler writes the function";
  }
  text.no_code = isa<CompoundStmt>(body) ? "" : "the function's body is a try block";
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function);
      constructor != nullptr &&
      llvm::any_of(constructor->inits(), [&](const CXXCtorInitializer* each) {
        return each->isWritten() && each->getInit()->HasSideEffects(context);
      })) {
    text.no_code = "the constructor's initialisers may change its arguments before its body";
  }
  text.no_exit_code = function.isMain() ? "main may return without a statement" : "";
  survey(body, text);
  find_returns(outline, context, text);
  find_only_exit(outline, text);
  text.after_declarations = offset_after_declarations(function, text);
  describe_result(function, text);
  find_types_and_globals(function, text);
  return text;
}

} // namespace tacit::instrumenter
