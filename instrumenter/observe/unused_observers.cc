#include "instrumenter/observe/unused_observers.h"

#include "base/text.h"
#include "instrumenter/observe/roles.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace tacit::instrumenter {
namespace {

using clang::CXXMethodDecl;
using clang::FunctionDecl;
using clang::QualType;

bool is_of_standard_library(const clang::Decl& decl) {
  return decl.getDeclContext()->getEnclosingNamespaceContext()->isStdNamespace();
}

/// Otherwise, compiling it could break the link.
bool needs_no_definition(const clang::Stmt* statement, int depth) {
  if (statement == nullptr) {
    return true;
  }
  const clang::Decl* used = nullptr;
  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    used = reference->getDecl();
  } else if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(statement)) {
    used = member->getMemberDecl();
  } else if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(statement)) {
    used = construction->getConstructor()->isTrivial() ? nullptr : construction->getConstructor();
  }
  if (used != nullptr && is_of_standard_library(*used)) {
    used = nullptr;
  }
  const auto* callee = llvm::dyn_cast_or_null<FunctionDecl>(used);
  const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(used);
  if (callee != nullptr
          ? depth == 0 || !callee->hasBody() || !needs_no_definition(callee->getBody(), depth - 1)
          : variable != nullptr && variable->getDefinition() == nullptr) {
    return false;
  }
  return llvm::all_of(statement->children(), [depth](const clang::Stmt* child) {
    return needs_no_definition(child, depth);
  });
}

bool is_inline_query(const FunctionDecl& function) {
  constexpr int max_depth = 3;
  const auto is_index = [](const clang::ParmVarDecl* each) {
    return each->getType()->isIntegerType();
  };
  const QualType object = has_this(function) ? llvm::cast<CXXMethodDecl>(function).getThisType()
                          : function.param_empty() ? QualType()
                                                   : function.getParamDecl(0)->getType();
  const clang::RecordDecl* result = function.getReturnType()->getAsRecordDecl();
  return function.isInlined() && !is_in_main_file(function) && !object.isNull() &&
         !object->getPointeeType().isNull() && object->getPointeeType()->isRecordType() &&
         llvm::all_of(function.parameters().drop_front(has_this(function) ? 0 : 1), is_index) &&
         function.param_size() <= 2 && !function.getReturnType()->isVoidType() &&
         (function.getReturnType().isDestructedType() == QualType::DK_none ||
          (result != nullptr && is_of_standard_library(*result))) &&
         is_offered(function, qualified_name(function)) &&
         needs_no_definition(function.getBody(), max_depth);
}

bool only_returns_field(const CXXMethodDecl& method) {
  const FunctionDecl* pattern = method.getTemplateInstantiationPattern();
  const auto* body = llvm::dyn_cast_or_null<clang::CompoundStmt>(
      pattern == nullptr ? nullptr : pattern->getBody());
  const auto* returned = body == nullptr || body->size() != 1
                             ? nullptr
                             : llvm::dyn_cast<clang::ReturnStmt>(body->body_front());
  const auto* member =
      returned == nullptr || returned->getRetValue() == nullptr
          ? nullptr
          : llvm::dyn_cast<clang::MemberExpr>(returned->getRetValue()->IgnoreParenImpCasts());
  const QualType result = method.getReturnType();
  return member != nullptr && member->isImplicitAccess() &&
         (result->isScalarType() ||
          (result->isLValueReferenceType() && result->getPointeeType().isConstQualified())) &&
         llvm::any_of(method.getParent()->fields(), [&](const clang::FieldDecl* field) {
           return field->getDeclName() == member->getMemberDecl()->getDeclName() &&
                  !field->getType().isVolatileQualified() &&
                  method.getASTContext().hasSameUnqualifiedType(field->getType(),
                                                                result.getNonReferenceType());
         });
}

} // namespace

bool has_this(const FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<CXXMethodDecl>(&function);
  return method != nullptr && method->isImplicitObjectMemberFunction();
}

bool is_offered(const clang::NamedDecl& decl, const std::string& name) {
  const auto* function = llvm::dyn_cast<FunctionDecl>(&decl);
  return decl.getAccess() != clang::AS_private && decl.getAccess() != clang::AS_protected &&
         (decl.isExternallyVisible() || (function != nullptr && function->isInlineSpecified())) &&
         llvm::none_of(base::split(name, ':'), [](std::string_view part) {
           return part.starts_with('_') || base::is_one_of(part, "detail details impl internal");
         });
}

std::vector<FunctionDecl*> uninstantiated_getters(const Marks& marks) {
  std::set<const clang::CXXRecordDecl*> seen;
  std::vector<FunctionDecl*> found;
  for (const Outline& outline : marks.outlines()) {
    const auto* used = llvm::dyn_cast<CXXMethodDecl>(outline.function);
    if (used != nullptr && outline.is_observed &&
        used->getParent()->getTemplateSpecializationKind() == clang::TSK_ImplicitInstantiation &&
        seen.insert(used->getParent()).second) {
      llvm::copy_if(used->getParent()->methods(), std::back_inserter(found),
                    [](const CXXMethodDecl* each) {
                      return !each->hasBody() && each->param_empty() &&
                             each->getAccess() == clang::AS_public &&
                             !each->getTrailingRequiresClause() && only_returns_field(*each);
                    });
    }
  }
  return found;
}

std::vector<FunctionDecl*> unused_observers(const Marks& marks) {
  const Roles roles(*marks.parsed, marks.settings());
  std::vector<FunctionDecl*> found;
  for (const Outline& outline : marks.outlines()) {
    if (roles.of_main_file() != abi::Role::library && outline.is_observed &&
        roles.of(*outline.function) == abi::Role::library && is_inline_query(*outline.function)) {
      found.push_back(outline.function);
    }
  }
  return found;
}

} // namespace tacit::instrumenter
