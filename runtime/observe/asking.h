// Calls observers that the program did not call. They write nothing, or run in a forked copy, so
// one that faults, gives up or goes on for too long can simply be left.
#pragma once

#include "runtime/memory/tables.h"
#include "runtime/observe/interface.h"

#include <array>
#include <csetjmp>
#include <csignal>

namespace tacit::runtime {

/// Of the result that a hook is given, if that is a pointer.
inline bool is_null(const void* result) {
  return result == nullptr || load<uint64_t>(static_cast<const uint8_t*>(result)) == 0;
}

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
  bool ask(abi::Name observer, abi::Stub stub, uintptr_t object, uint64_t index, void* result);
  /// Whether the last answer came from a test's override, or a test's allocator has failed it.
  [[nodiscard]] bool has_depended_on_test() const {
    return is_overridden_ || open_allocations_ != 0;
  }
  void release() { logged_runs_.release(); }
  [[nodiscard]] bool is_under_way() const { return is_under_way_; }
  [[nodiscard]] bool is_spent() const { return is_spent_; }

  // The hooks call these while an observer runs. They may not return.
  void enter(const abi::FunctionSlot& slot);
  void leave(const abi::FunctionSlot& slot, uint64_t laps, const void* result);
  void charge(uint64_t work);
  [[noreturn]] void give_up();

private:
  static constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE};

  void catch_faults();

  bool is_under_way_;
  bool is_spent_;
  bool catches_faults_;
  bool were_probes_muted_;
  bool is_overridden_;
  uint32_t open_allocations_; ///< calls of a test's allocator that have given no memory
  uint32_t depth_;
  abi::Name observer_;
  Set logged_runs_;
  int64_t work_left_;
  std::jmp_buf way_out_;
  std::array<struct sigaction, faults.size()> former_actions_;
};

} // namespace tacit::runtime
