// Compiles a spec's lines on a linked type into a function, which the runtime calls for each object
// that a walk reaches.
#pragma once

#include "instrumenter/enforce/enforced.h"
#include "instrumenter/lower/work_hooks.h"

namespace tacit::instrumenter {

/// The result has only the columns that the lines name.
LinkedTypeTable::SampleSink check_objects(llvm::Module& module, const LinkedType& type,
                                          EnforcedSpec& enforced, bool continues_after_violation);

} // namespace tacit::instrumenter
