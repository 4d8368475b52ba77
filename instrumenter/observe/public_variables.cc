#include "instrumenter/observe/public_variables.h"

#include "abi/observation_log.h"
#include "base/paths.h"
#include "instrumenter/observe/unused_observers.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Mangle.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;

void add_definitions(const DeclContext& scope, const Roles& roles,
                     std::vector<const VarDecl*>& found) {
  for (const Decl* decl : scope.decls()) {
    const auto* variable = dyn_cast<VarDecl>(decl);
    if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(decl) && roles.is_own(*decl)) {
      add_definitions(*cast<DeclContext>(decl), roles, found);
    } else if (variable != nullptr && !variable->isTemplated() &&
               variable->isThisDeclarationADefinition() != VarDecl::DeclarationOnly &&
               roles.is_own(*variable) && roles.of(*variable) == abi::Role::library) {
      found.push_back(variable);
    }
  }
}

} // namespace

PublicVariables find_public_variables(ASTContext& context, llvm::Module& module,
                                      const Settings& settings, const Roles& roles,
                                      TypeTable& types) {
  std::vector<const VarDecl*> definitions;
  add_definitions(*context.getTranslationUnitDecl(), roles, definitions);
  ASTNameGenerator symbols(context);
  PublicVariables found;
  for (const VarDecl* variable : definitions) {
    const std::string name = qualified_name(*variable);
    const std::string& header = roles.file_of(*variable->getFirstDecl());
    const bool is_public = variable->isExternallyVisible() && !base::is_source_file(header) &&
                           is_offered(*variable->getFirstDecl(), name);
    const bool is_excluded =
        settings.excludes_field(variable->getNameAsString()) || settings.excludes_field(name);
    if (!is_public || is_excluded || variable->getType().isConstant(context)) {
      continue;
    }
    llvm::GlobalVariable* global = module.getNamedGlobal(symbols.getName(variable));
    if (global != nullptr && !global->isDeclarationForLinker() && !global->isThreadLocal()) {
      types.names.insert(name);
      found.descriptions.push_back(
          {abi::name_of(name), name_of_header(header), types.add(variable->getType())});
      found.addresses.push_back(global);
    }
  }
  return found;
}

} // namespace tacit::instrumenter
