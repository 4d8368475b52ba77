// Finds the public functions that query a const object but may allocate, print or be virtual. The
// runtime calls those in a forked process.
#pragma once

#include "instrumenter/lower/hooks.h"
#include "instrumenter/observe/type_table.h"

namespace tacit::instrumenter {

struct PlannedObserver {
  abi::ForkedObserver description; ///< without its symbol and its stub
  std::string name;
  StubPlan stub;
};

/// For an override, it plans the method that is overridden.
std::optional<PlannedObserver> plan_forked_observer(llvm::Function& function,
                                                    const clang::FunctionDecl& definition,
                                                    const Roles& roles, TypeTable& types);

} // namespace tacit::instrumenter
