// Compiles a spec's lines on a linked type into a function, which the runtime calls for each object
// that a walk reaches.
#pragma once

#include "instrumenter/enforce/enforced.h"
#include "instrumenter/lower/work_hooks.h"

namespace tacit::instrumenter {

/// Its columns are only those that the lines name.
LinkedTypeTable::Taker check_objects(llvm::Module& module, const LinkedType& type,
                                     Enforced& enforced, bool goes_on);

} // namespace tacit::instrumenter
