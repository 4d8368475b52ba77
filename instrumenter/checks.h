// Makes a function check the lines of a spec itself.
#pragma once

#include "instrumenter/enforced.h"
#include "instrumenter/frame.h"
#include "instrumenter/settings.h"

namespace tacit {

void insert_checks(llvm::Function& function, const Marked& marked, const Plan& plan,
                   const Settings& settings, Enforced& enforced, bool may_throw);

} // namespace tacit
