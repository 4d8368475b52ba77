// Calls observers that the program did not call. They write nothing, so one that faults, gives up
// or goes on for too long can simply be left.
#pragma once

#include "runtime/observe/interface.h"

#include <array>
#include <csetjmp>
#include <csignal>

namespace tacit::runtime {

/// One thread's. All zeros is its initial state.
class Asking {
public:
  /// The observers may do that much work in all, until end().
  void begin(uint64_t work) {
    work_left_ = static_cast<int64_t>(work);
    is_spent_ = false;
  }
  void end();

  /// Returns false if it had no answer.
  bool ask(const Observer& observer, uintptr_t object, uint64_t index, void* result);
  [[nodiscard]] bool is_under_way() const { return is_under_way_; }
  [[nodiscard]] bool is_spent() const { return is_spent_; }

  // The hooks call these while an observer runs. They may not return.
  void enter();
  void leave(uint64_t laps);
  void charge(uint64_t work);
  [[noreturn]] void give_up();

private:
  static constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE};

  void catch_faults();

  bool is_under_way_;
  bool is_spent_;
  bool catches_faults_;
  bool were_probes_muted_;
  uint32_t depth_;
  int64_t work_left_;
  std::jmp_buf way_out_;
  std::array<struct sigaction, faults.size()> former_actions_;
};

} // namespace tacit::runtime
