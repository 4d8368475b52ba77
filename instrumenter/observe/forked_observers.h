// Finds the public functions that show a constant object but may allocate, print or be virtual.
#pragma once

#include "instrumenter/lower/hooks.h"
#include "instrumenter/observe/type_table.h"

namespace tacit::instrumenter {

struct PlannedObserver {
  abi::ForkedObserver description; ///< without its symbol and its stub
  std::string name;
  StubPlan stub;
};

/// For an override, that of the method which it overrides.
std::optional<PlannedObserver> plan_forked_observer(llvm::Function& function,
                                                    const clang::FunctionDecl& definition,
                                                    const Roles& roles, TypeTable& types);

} // namespace tacit::instrumenter
