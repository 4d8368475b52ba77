// The IR pass: replaces the marks in a module by probes, before any optimisation.
#pragma once

#include "instrumenter/lower/marks.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tacit::instrumenter {

class EnforcedSpec;

struct Lowering {
  bool optimizes = false;
  bool has_exceptions = false;
  /// With a spec, functions get checks in place of probes.
  EnforcedSpec* enforced = nullptr;
};

void lower_marks(llvm::Module& module, const Marks& marks, Lowering options);

} // namespace tacit::instrumenter
