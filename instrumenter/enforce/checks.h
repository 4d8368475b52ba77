// Makes a function check the lines of a spec itself.
#pragma once

#include "instrumenter/driver/settings.h"
#include "instrumenter/enforce/enforced.h"
#include "instrumenter/lower/work_hooks.h"

namespace tacit::instrumenter {

/// For `is_pure`, see abi::Function.
void insert_checks(llvm::Function& function, const Marked& marked, const Plan& plan,
                   const Settings& settings, EnforcedSpec& enforced, LinkedTypeTable& linked_types,
                   bool may_throw, bool is_pure);

} // namespace tacit::instrumenter
