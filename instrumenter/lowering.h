// The IR pass: replaces the marks in a module by probes, before any optimisation.
#pragma once

#include "instrumenter/marks.h"

namespace llvm {
class Module;
} // namespace llvm

namespace tacit {

struct Lowering {
  bool optimizes = false;
  bool has_exceptions = false;
};

void lower_marks(llvm::Module& module, const Marks& marks, Lowering options);

} // namespace tacit
