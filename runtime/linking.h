// Keeps the runtime working however the program was linked.
#pragma once

#include "abi/probes.h"

namespace tacit::runtime {

using Attach = const abi::Probes* (*)(const abi::Module* module);

/// The entry point of another runtime in the executable, or null. Libraries load a second runtime
/// when a version script hides that one's symbols, and the process would then count as two runs.
Attach attach_of_executable();

} // namespace tacit::runtime
