#include "instrumenter/observe/catalogue.h"

#include "abi/observation_log.h"
#include "base/clang_versions.h"
#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/type_layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;
using abi::mix;
using trace::Entity;

/// A hash of what a type means for a computation, whatever it is called.
uint64_t meaning_of(QualType type, const ASTContext& context) {
  if (type->isDependentType() || type->isRecordType()) {
    return 0;
  }
  return mix(bytes_of(type, context),
             (type->isSignedIntegerOrEnumerationType() ? 1 : 0) + (type->isFloatingType() ? 2 : 0));
}

void for_each_variable(const DeclContext& scope, const Roles& roles,
                       llvm::function_ref<void(const VarDecl&)> visit) {
  for (const Decl* decl : scope.decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl) && roles.is_own(*decl)) {
      for_each_variable(*cast<DeclContext>(decl), roles, visit);
    } else if (const auto* variable = dyn_cast<VarDecl>(decl);
               variable != nullptr && variable->hasInit() && !variable->isTemplated() &&
               roles.is_own(*variable)) {
      visit(*variable);
    }
  }
}

} // namespace

Entity& Catalogue::add(const ValueDecl& decl, Entity::Kind kind, const std::string& distinction) {
  const std::string name = qualified_name_of_pattern(decl);
  const std::string& file = roles_.file_of(decl);
  const abi::Name id = abi::name_of(file + " " + name + distinction);
  entities.files.emplace(file, roles_.of(decl));
  return entities.entities
      .try_emplace(id, Entity{.id = id,
                              .kind = kind,
                              .role = roles_.of(decl),
                              .name = name,
                              .file = file,
                              .line = line_of(decl.getLocation(), decl.getASTContext())})
      .first->second;
}

Entity& Catalogue::add_function(const Outline& outline) {
  const FunctionDecl& function = *outline.function;
  const ASTContext& context = function.getASTContext();
  const FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const FunctionDecl& written = pattern != nullptr && pattern->hasBody() ? *pattern : function;
  std::string parameter_types;
  for (const ParmVarDecl* parameter : written.parameters()) {
    parameter_types += " " + text_of(parameter->getType(), context);
  }
  const auto* method = dyn_cast<CXXMethodDecl>(&function);
  Entity& entity = add(written, Entity::Kind::function,
                       parameter_types + (method != nullptr && method->isConst() ? " const" : ""));
  entity.is_excluded = !outline.is_observed;
  entity.parameters.assign(method != nullptr && method->isImplicitObjectMemberFunction() ? 1 : 0,
                           "this");
  uint64_t types = meaning_of(function.getReturnType(), context);
  uint64_t defaults = 0;
  for (const ParmVarDecl* parameter : function.parameters()) {
    entity.parameters.push_back(parameter->getNameAsString());
    types = mix(types, meaning_of(parameter->getType(), context));
  }
  for (const ParmVarDecl* parameter : written.parameters()) {
    if (parameter->hasDefaultArg() && !parameter->hasUninstantiatedDefaultArg() &&
        !parameter->hasUnparsedDefaultArg()) {
      defaults = mix(defaults, code_of(*parameter->getDefaultArg(), context));
      add_uses(parameter->getDefaultArg(), entity, types);
    }
  }
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* each : constructor->inits()) {
      add_uses(each->getInit(), entity, types);
    }
  }
  add_uses(function.getBody(), entity, types);
  if (entity.role != abi::Role::test && (&written == &function || entity.codes.empty())) {
    // A new instance of a template is no edit of it.
    std::string callees;
    entity.codes.insert(
        mix(mix(code_of(written, &callees), &written == &function ? types : 0), defaults));
    entity.callees.insert(abi::name_of(callees));
  }
  return entity;
}

void Catalogue::add_variables(const ASTContext& context) {
  for_each_variable(*context.getTranslationUnitDecl(), roles_, [this](const VarDecl& variable) {
    if (roles_.of(variable) != abi::Role::test) {
      define(variable);
    }
  });
}

void Catalogue::add_uses(const Stmt* statement, Entity& user, uint64_t& types) {
  if (statement == nullptr) {
    return;
  }
  if (const auto* reference = dyn_cast<DeclRefExpr>(statement)) {
    const ValueDecl& decl = *reference->getDecl();
    add_use(decl, user);
    if (isa<VarDecl>(decl) && user.role != abi::Role::test) {
      types = mix(types, meaning_of(decl.getType(), decl.getASTContext()));
    }
  } else if (const auto* member = dyn_cast<MemberExpr>(statement)) {
    add_use(*member->getMemberDecl(), user);
  } else if (const auto* exception = dyn_cast<CXXThrowExpr>(statement);
             exception != nullptr && exception->getSubExpr() != nullptr &&
             user.role == abi::Role::library &&
             !exception->getSubExpr()->isInstantiationDependent()) {
    thrown.push_back(exception->getSubExpr()->getType().getUnqualifiedType());
  } else if (const auto* in_class = dyn_cast<CXXDefaultInitExpr>(statement)) {
    add_uses(in_class->getExpr(), user, types);
  }
  for (const Stmt* child : statement->children()) {
    add_uses(child, user, types);
  }
}

void Catalogue::add_use(const ValueDecl& decl, Entity& user) {
  const auto* variable = dyn_cast<VarDecl>(&decl);
  const bool is_data =
      isa<FieldDecl, EnumConstantDecl>(decl) || (variable != nullptr && variable->isFileVarDecl());
  const bool is_outside = user.role != abi::Role::library;
  if ((!is_data && !(is_outside && isa<FunctionDecl>(decl))) || !roles_.is_own(decl)) {
    return;
  }
  const abi::Name name = define(decl);
  if (is_outside) {
    entities.named.insert(name);
  }
  if (is_data && user.role != abi::Role::test) {
    user.uses.insert(name);
  }
}

abi::Name Catalogue::define(const ValueDecl& decl) {
  if (const auto known = defined_.find(&decl); known != defined_.end()) {
    return known->second;
  }
  const abi::Name name = defined_[&decl] = abi::name_of(qualified_name_of_pattern(decl));
  const ASTContext& context = decl.getASTContext();
  const auto* variable = dyn_cast<VarDecl>(&decl);
  const VarDecl* definition = nullptr;
  if (roles_.of(decl) == abi::Role::test) {
    return name;
  }
  if (const auto* enumerator = dyn_cast<EnumConstantDecl>(&decl)) {
    Entity& entity = add(decl, Entity::Kind::enumerator, "");
    const int64_t value = enumerator->getInitVal().tryExtValue().value_or(0);
    entity.codes.insert(static_cast<uint64_t>(value));
    entity.implicit_value =
        enumerator->getInitExpr() == nullptr ? std::optional(value) : std::nullopt;
  } else if (const auto* field = dyn_cast<FieldDecl>(&decl)) {
    add(decl, Entity::Kind::field, "")
        .codes.insert(mix(meaning_of(field->getType(), context),
                          field->isBitField() ? base::bit_width_of(*field) : 0));
  } else if (const Expr* value =
                 variable == nullptr ? nullptr : variable->getAnyInitializer(definition)) {
    Entity& entity = add(*definition, Entity::Kind::variable, "");
    uint64_t types = meaning_of(definition->getType(), context);
    add_uses(value, entity, types);
    entity.codes.insert(mix(code_of(*value, context), types));
  }
  return name;
}

} // namespace tacit::instrumenter
