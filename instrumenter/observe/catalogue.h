// Lists what a translation unit defines, and what its tests name of the library.
#pragma once

#include "instrumenter/observe/roles.h"
#include "instrumenter/plan/outline.h"
#include "trace/model/entities.h"

#include <clang/AST/Type.h>

namespace clang {
class FunctionDecl;
class Stmt;
class ValueDecl;
} // namespace clang

namespace tacit::instrumenter {

class Catalogue {
public:
  explicit Catalogue(const Roles& roles) : roles_(roles) {}

  trace::Entity& add_function(const Outline& outline);
  /// Adds the global variables, which can be part of the interface even if no function refers to
  /// them.
  void add_variables(const clang::ASTContext& context);

  trace::Entities entities;
  std::vector<clang::QualType> thrown; ///< the types that the library throws

private:
  trace::Entity& add(const clang::ValueDecl& decl, trace::Entity::Kind kind,
                     const std::string& distinction);
  void add_uses(const clang::Stmt* statement, trace::Entity& user, uint64_t& types);
  void add_use(const clang::ValueDecl& decl, trace::Entity& user);
  abi::Name define(const clang::ValueDecl& decl);

  const Roles& roles_;
  std::map<const clang::Decl*, abi::Name> defined_;
};

} // namespace tacit::instrumenter
