#include "runtime/observe/observer_calls.h"

#include "runtime/memory/system.h"
#include "runtime/observe/log.h"
#include "runtime/record/calls.h"

#include <utility>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the C library's name
extern "C" int __sigaction(int, const struct sigaction*, struct sigaction*) noexcept;

namespace tacit::runtime {
namespace {

/// An observer that recurs deeper could overflow a stack that the program itself does not.
constexpr uint32_t max_depth = 200;

/// Observers are called only in a process with one thread.
constinit ObserverCaller* active_caller = nullptr;

void on_fault(int /*number*/) {
  active_caller->give_up();
}

} // namespace

void ObserverCaller::catch_faults() {
  struct sigaction action{};
  action.sa_handler = on_fault;
  action.sa_flags = SA_NODEFER;
  for (size_t i = 0; i < faults.size(); ++i) {
    __sigaction(faults[i], &action, &former_actions_[i]);
  }
  active_caller = this;
  were_probes_muted_ = probes_are_muted.exchange(true);
  catches_faults_ = true;
}

void ObserverCaller::end() {
  if (std::exchange(catches_faults_, false)) {
    for (size_t i = 0; i < faults.size(); ++i) {
      __sigaction(faults[i], &former_actions_[i], nullptr);
    }
    probes_are_muted = were_probes_muted_;
  }
}

bool ObserverCaller::ask(abi::Name observer, abi::Stub stub, uintptr_t object, uint64_t index,
                         void* result) {
  if (!catches_faults_) {
    catch_faults();
  }
  observer_ = observer;
  depth_ = open_allocations_ = 0;
  is_overridden_ = false;
  if (is_spent_ || _setjmp(escape_) != 0) { // NOLINT(cert-err52-cpp)
    return false;
  }
  is_under_way_ = true;
  stub(at_address(object), index, result);
  is_under_way_ = false;
  return true;
}

void ObserverCaller::enter(const abi::FunctionSlot& slot) {
  if (slot.function != nullptr) {
    is_overridden_ |= depth_ == 0 && slot.function->role != abi::Role::library;
    open_allocations_ += slot.function->allocates ? 1 : 0;
    const abi::Name entity = slot.function->entity;
    if (slot.state->is_suspect) {
      if (const uint64_t run = abi::mix(abi::mix(observation->test, observer_), entity);
          !logged_runs_.contains(run)) {
        logged_runs_[run] = {};
        log_event(abi::EventKind::ran, 0, {.name = entity, .first = observer_});
      }
    }
  }
  charge(++depth_ > max_depth ? static_cast<uint64_t>(work_left_) + 1 : 1);
}

void ObserverCaller::leave(const abi::FunctionSlot& slot, uint64_t iterations, const void* result) {
  if (slot.function != nullptr && slot.function->allocates && !is_null(result)) {
    --open_allocations_;
  }
  --depth_;
  charge(iterations);
}

void ObserverCaller::charge(uint64_t work) {
  work_left_ -= static_cast<int64_t>(work);
  if (work_left_ < 0) {
    is_spent_ = true;
    give_up();
  }
}

void ObserverCaller::give_up() {
  if (!is_under_way_) { // the fault is the runtime's own, and ends the process
    end();
    __builtin_trap();
  }
  is_under_way_ = false;
  _longjmp(escape_, 1); // NOLINT(cert-err52-cpp)
}

} // namespace tacit::runtime
