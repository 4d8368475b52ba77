// A pointer to an undefined struct is always a handle. Most integers and `void *`s are not, and one
// may only mean something beside another argument. So those count only if the declarations have a
// way to get such a value and a way to give it back, and only as a function's first parameter. A
// `void *` with a name of its own counts in any place.
//
// An integer's type is its typedef. One without a typedef is named after the table that it indexes.
#include "instrumenter/plan/handles.h"

#include "instrumenter/plan/naming.h"
#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/type_layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

namespace tacit::instrumenter {

using namespace clang;
using namespace trace;

namespace {

constexpr std::string_view plain_pointer = "void *";

bool may_be_called_from_outside(const FunctionDecl& function) {
  return !isa<CXXMethodDecl>(function) && !function.isMain() && !function.isOverloadedOperator() &&
         (function.isExternallyVisible() || !is_in_main_file(function));
}

bool is_whole_number(QualType type) {
  return type->isIntegerType() && !type->isEnumeralType() && !type->isBooleanType() &&
         !type->isAnyCharacterType() && !type->isBitIntType() &&
         !type->isSpecificBuiltinType(BuiltinType::Int128) &&
         !type->isSpecificBuiltinType(BuiltinType::UInt128);
}

/// Null unless it points to something that a function may store to.
QualType output_of(QualType type) {
  return type->isPointerType() && !type->getPointeeType().isConstQualified()
             ? type->getPointeeType()
             : QualType();
}

/// The global array that the access goes into, if its subscript is `index`. Null stands for any.
const VarDecl* table_in(const Access& access, const ParmVarDecl* index) {
  const auto hop = llvm::find_if(access.hops, [](const Hop& each) {
    return each.kind == Hop::Kind::element || each.kind == Hop::Kind::any;
  });
  if (access.root == nullptr || !access.root->isFileVarDecl() || hop == access.hops.end()) {
    return nullptr;
  }
  const Access* source = hop->kind == Hop::Kind::element ? hop->index.source.get() : nullptr;
  const bool is_by_index = source != nullptr && source->root == index && source->hops.empty() &&
                           !hop->index.is_start_of_range;
  return index == nullptr || is_by_index ? access.root->getCanonicalDecl() : nullptr;
}

/// By itself, or with the whole struct, as in `*list = (List){...}`.
bool sets_before_reading(const Effects& effects, const ParmVarDecl& pointer,
                         const FieldDecl& field) {
  return llvm::any_of(effects.by_key, [&](const auto& each) {
    const Effect& effect = each.second;
    const std::vector<Hop>& hops = effect.access.hops;
    const bool has_field =
        hops.size() == 1 ? effect.is_whole : hops.size() == 2 && hops[1].field == &field;
    return effect.access.root == &pointer && has_field && hops[0].kind == Hop::Kind::target &&
           effect.written < effect.read;
  });
}

FoundHandle handle_named(std::string name, QualType type, Origin origin,
                         const ParmVarDecl* parameter, const ASTContext& context) {
  const auto bits = static_cast<uint8_t>(type->isPointerType() ? 0 : context.getIntWidth(type));
  return {{.type = std::move(name), .origin = origin, .is_handle = true, .bits = bits}, parameter};
}

} // namespace

// A function that is out of sight is taken to use the whole of what it is given, and may not.
bool reaches_through(const Effects& effects, const ParmVarDecl& pointer) {
  return llvm::any_of(effects.by_key, [&](const auto& each) {
    const Effect& effect = each.second;
    return effect.access.root == &pointer && !effect.access.hops.empty() &&
           (!effect.is_whole || std::min(effect.read, effect.written) == 0);
  });
}

std::string HandleFinder::name_if_plain(QualType type) const {
  if (type.isNull() || (!type->isVoidPointerType() && !is_whole_number(type))) {
    return "";
  }
  const auto* sugar = type->getAs<TypedefType>();
  if (sugar != nullptr && is_user_code(*sugar->getDecl(), effects_.settings())) {
    return qualified_name(*sugar->getDecl());
  }
  if (!type->isVoidPointerType()) {
    return "";
  }
  const auto* target = type->getPointeeType()->getAs<TypedefType>(); // as in `typedef void FILE`
  return target != nullptr && is_user_code(*target->getDecl(), effects_.settings())
             ? qualified_name(*target->getDecl())
             : std::string(plain_pointer);
}

std::string HandleFinder::name_if_opaque(QualType type) const {
  const RecordDecl* record =
      type->isPointerType() ? type->getPointeeType()->getAsRecordDecl() : nullptr;
  return record != nullptr && record->getDefinition() == nullptr &&
                 is_user_code(*record, effects_.settings())
             ? qualified_name(*record)
             : "";
}

/// Of what it points to.
std::string HandleFinder::name_of_struct(QualType type) const {
  const RecordDecl* record = type->isPointerType() ? struct_of(type->getPointeeType()) : nullptr;
  return record != nullptr && is_user_code(*record, effects_.settings()) ? qualified_name(*record)
                                                                         : "";
}

std::string HandleFinder::name_of_handle(QualType type, bool may_be_plain) const {
  const std::string name = name_if_plain(type);
  const bool stands_alone = may_be_plain || (type->isPointerType() && name != plain_pointer);
  return stands_alone && made_.contains(name) && released_.contains(name) ? name
                                                                          : name_if_opaque(type);
}

void HandleFinder::survey(const FunctionDecl& function) {
  const QualType result = function.getReturnType();
  const ParmVarDecl* first = function.param_empty() ? nullptr : function.getParamDecl(0);
  const std::string taken = first == nullptr ? "" : name_if_plain(first->getType());
  const auto note_made = [&](QualType type) {
    if (const std::string name = name_if_plain(type); !name.empty() && name != taken) {
      made_.insert(name);
    }
  };
  note_made(result);
  for (const ParmVarDecl* parameter : function.parameters()) {
    note_made(output_of(parameter->getType()));
  }
  if (function.getNumParams() != 1 || !(result->isVoidType() || result->isIntegerType())) {
    return;
  }
  if (!taken.empty() && name_if_plain(result) != taken) {
    released_.insert(taken);
  }
  if (is_whole_number(first->getType()) && function.doesThisDeclarationHaveABody() &&
      is_in_main_file(function)) {
    for (const auto& [key, effect] : effects_.of(function).by_key) {
      if (const VarDecl* table = table_in(effect.access, first);
          table != nullptr && effect.written != never) {
        tables_.insert(table);
      }
    }
  }
}

void HandleFinder::survey(const DeclContext& scope) {
  for (const Decl* decl : scope.decls()) {
    const auto* function = dyn_cast<FunctionDecl>(decl);
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl)) {
      survey(*cast<DeclContext>(decl));
    } else if (function != nullptr && !function->isImplicit() && !function->isDependentContext() &&
               is_user_code(*function, effects_.settings()) &&
               may_be_called_from_outside(*function)) {
      survey(*function);
    }
  }
}

/// The table that the parameter indexes. Without a parameter, one that the function fills.
std::string HandleFinder::table_of(const FunctionDecl& function, const ParmVarDecl* index) {
  if (tables_.empty() || !is_in_main_file(function)) {
    return "";
  }
  for (const auto& [key, effect] : effects_.of(function).by_key) {
    if (const VarDecl* table = table_in(effect.access, index);
        tables_.contains(table) && (index != nullptr || effect.written != never)) {
      return qualified_name(*table) + "[]";
    }
  }
  return "";
}

std::optional<FoundHandle> HandleFinder::stored_through(const ParmVarDecl& parameter,
                                                        const FunctionDecl& function) {
  const QualType type = output_of(parameter.getType());
  const auto stores_it = [&](const auto& each) {
    const Access& access = each.second.access;
    return access.root == &parameter && each.second.written != never && access.hops.size() == 1 &&
           access.has(Hop::Kind::target);
  };
  if (type.isNull() || !type->isScalarType() ||
      llvm::none_of(effects_.of(function).by_key, stores_it)) {
    return std::nullopt;
  }
  if (std::string name = name_of_handle(type, /*may_be_plain=*/true); !name.empty()) {
    return handle_named(std::move(name), type, Origin::result, &parameter,
                        function.getASTContext());
  }
  const std::string name = name_of_struct(type);
  if (name.empty()) {
    return std::nullopt;
  }
  return FoundHandle{{.type = name, .origin = Origin::result}, &parameter};
}

// A pointer that a function sets in its caller's struct, before any read, may be to new memory.
// That block is followed, since the struct itself may be moved or never be set up.
void HandleFinder::add_fields_set_up(const FunctionDecl& function,
                                     std::vector<FoundHandle>& found) {
  for (const ParmVarDecl* parameter : function.parameters()) {
    const std::string name = name_of_struct(parameter->getType());
    const RecordDecl* record =
        name.empty() ? nullptr : struct_of(parameter->getType()->getPointeeType());
    if (record == nullptr || record->isUnion()) {
      continue;
    }
    for (const FieldDecl* field : record->fields()) {
      if (field->getType()->isObjectPointerType() &&
          sets_before_reading(effects_.of(function), *parameter, *field)) {
        found.push_back({{.type = name, .origin = Origin::result}, parameter, field});
      }
    }
  }
}

std::vector<FoundHandle> HandleFinder::of(const FunctionDecl& function) {
  if (!may_be_called_from_outside(function)) {
    return {};
  }
  const ASTContext& context = function.getASTContext();
  if (!std::exchange(has_surveyed_, true)) {
    survey(*context.getTranslationUnitDecl());
  }
  std::vector<FoundHandle> found;
  bool has_an_integer_handle = false;
  for (const ParmVarDecl* parameter : function.parameters()) {
    const QualType type = parameter->getType();
    const bool is_first = parameter->getFunctionScopeIndex() == 0;
    std::string name = name_of_handle(type, /*may_be_plain=*/is_first);
    if (name.empty() && is_first && is_whole_number(type)) {
      name = table_of(function, parameter);
    }
    has_an_integer_handle = has_an_integer_handle || (!name.empty() && is_whole_number(type));
    if (!name.empty()) {
      found.push_back(handle_named(name, type, Origin::parameter, parameter, context));
    } else if (const std::optional<FoundHandle> stored = stored_through(*parameter, function)) {
      found.push_back(*stored);
      has_an_integer_handle = has_an_integer_handle || stored->use.bits != 0;
    }
  }
  const QualType result = function.getReturnType();
  std::string name = name_of_handle(result, /*may_be_plain=*/true);
  // Beside a handle, a plain integer is a status.
  if (name.empty() && !has_an_integer_handle && is_whole_number(result)) {
    name = table_of(function, nullptr);
  }
  if (!name.empty()) {
    found.push_back(handle_named(name, result, Origin::result, nullptr, context));
  }
  // The planner follows the result of a function that is not static.
  if (const std::string made = name_of_struct(result);
      !made.empty() && !function.isExternallyVisible()) {
    found.push_back({{.type = made, .origin = Origin::result}});
  }
  add_fields_set_up(function, found);
  return found;
}

} // namespace tacit::instrumenter
