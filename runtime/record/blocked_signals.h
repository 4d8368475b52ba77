// For the few steps that a signal handler must neither interrupt nor jump out of.
#pragma once

#include "runtime/memory/system.h"

#include <csignal>

namespace tacit::runtime {

class BlockedSignals {
public:
  BlockedSignals() {
    // A seccomp filter may answer a system call with SIGSYS, which kills if it is blocked.
    const uint64_t all = ~(uint64_t{1} << (SIGSYS - 1U));
    system_call(SYS_rt_sigprocmask, long{SIG_BLOCK}, &all, &former_, sizeof former_);
  }
  ~BlockedSignals() {
    system_call(SYS_rt_sigprocmask, long{SIG_SETMASK}, &former_, nullptr, sizeof former_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

private:
  uint64_t former_ = 0;
};

} // namespace tacit::runtime
