#pragma once

#include <llvm/TargetParser/Triple.h>

namespace tacit::instrumenter {

/// Whether code for this target can use the runtime.
inline bool is_supported(const llvm::Triple& target) {
  return target.getArch() == llvm::Triple::x86_64 && target.isOSLinux() && !target.isX32();
}

} // namespace tacit::instrumenter
