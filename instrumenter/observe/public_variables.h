// Finds the variables of the library that its users can read, and that can change.
#pragma once

#include "instrumenter/observe/type_table.h"

namespace llvm {
class Constant;
class Module;
} // namespace llvm

namespace tacit::instrumenter {

struct PublicVariables {
  std::vector<abi::PublicVariable> descriptions;
  std::vector<llvm::Constant*> addresses;
};

/// Only those that the module defines and a header declares.
PublicVariables find_public_variables(clang::ASTContext& context, llvm::Module& module,
                                      const Settings& settings, const Roles& roles,
                                      TypeTable& types);

} // namespace tacit::instrumenter
