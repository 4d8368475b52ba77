// The setting `run-function`: each call of a test framework's function is a run of its own.
#pragma once

#include "instrumenter/plan/outline.h"

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace tacit::instrumenter {

/// The run begins before `start`. It is named by the first `const char *` argument, or else after
/// the function. Call this once the function has its probes, which then lie within the run.
void make_calls_runs(llvm::Function& function, const Outline::Run& run, llvm::Instruction* start,
                     bool may_throw);

} // namespace tacit::instrumenter
