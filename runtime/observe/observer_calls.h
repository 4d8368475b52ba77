// Calls observers that the program itself did not call. They have no side effects, or run in a
// forked copy, so one that faults, aborts or runs too long can simply be abandoned.
#pragma once

#include "runtime/memory/tables.h"
#include "runtime/observe/interface.h"

#include <array>
#include <csetjmp>
#include <csignal>

namespace tacit::runtime {

/// Whether the result that a hook is given is a null pointer.
inline bool is_null(const void* result) {
  return result == nullptr || load<uint64_t>(static_cast<const uint8_t*>(result)) == 0;
}

/// Each thread has its own. Its initial state is all zeros.
class ObserverCaller {
public:
  /// The observers may do that much work in all, until end().
  void begin(uint64_t work) {
    work_left_ = static_cast<int64_t>(work);
    is_spent_ = false;
  }
  void end();

  /// Calls the observer. Returns false if the call was abandoned.
  bool ask(abi::Name observer, abi::Stub stub, uintptr_t object, uint64_t index, void* result);
  /// Whether the last result came from a test's override, or a test's allocator failed during the
  /// call.
  [[nodiscard]] bool has_depended_on_test() const {
    return is_overridden_ || open_allocations_ != 0;
  }
  void release() { logged_runs_.release(); }
  [[nodiscard]] bool is_under_way() const { return is_under_way_; }
  [[nodiscard]] bool is_spent() const { return is_spent_; }

  // The hooks call these while an observer runs. They may not return.
  void enter(const abi::FunctionSlot& slot);
  void leave(const abi::FunctionSlot& slot, uint64_t iterations, const void* result);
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
  uint32_t open_allocations_; ///< calls of a test's allocator that have not returned memory
  uint32_t depth_;
  abi::Name observer_;
  Set logged_runs_;
  int64_t work_left_;
  std::jmp_buf escape_;
  std::array<struct sigaction, faults.size()> former_actions_;
};

} // namespace tacit::runtime
