#pragma once

#include <llvm/TargetParser/Triple.h>

namespace tacit::instrumenter {

/// Whether code for this target can use the runtime.
inline bool is_supported(const llvm::Triple& target) {
  const bool has_short_pointers =
      target.isX32() || target.getEnvironment() == llvm::Triple::GNUILP32;
  return (target.getArch() == llvm::Triple::x86_64 || target.getArch() == llvm::Triple::aarch64) &&
         target.isOSLinux() && !has_short_pointers;
}

} // namespace tacit::instrumenter
