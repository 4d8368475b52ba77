// A handler stands in for the default action of each fault. Programs ask what is installed, to
// chain to it or to leave it alone, so the C library's functions for that are wrapped: they report
// the stand-in as the default, and put it back whenever the program restores the default. The
// wrappers are weak, like the allocation functions, and only forward unless faults are watched.
#include "runtime/record/faults.h"

#include "runtime/memory/system.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include <dlfcn.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's names
extern "C" {
int __sigaction(int, const struct sigaction*, struct sigaction*) noexcept;
// Weak, so that a static executable links without it.
[[gnu::weak]] void* dlsym(void*, const char*) noexcept; // NOLINT(readability-redundant-declaration)
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {
namespace {

constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

std::atomic<void (*)(int)> note_fault = nullptr;

// The definitions that the program would have used without this file.
constinit auto* next_sigaction = __sigaction;
constinit auto* next_signal = ssignal;
constinit auto* next_sysv_signal = sysv_signal;

template <typename Function>
void look_up(const char* name, Function*& function) {
  if (void* symbol = &dlsym != nullptr ? dlsym(RTLD_NEXT, name) : nullptr) {
    function = reinterpret_cast<Function*>(symbol);
  }
}

// Ahead of their use, which may be in a signal handler.
[[gnu::constructor(101)]] void look_up_functions() {
  look_up("sigaction", next_sigaction);
  look_up("signal", next_signal);
  look_up("__sysv_signal", next_sysv_signal);
}

void stand_in(int number) {
  note_fault.load()(number);
  const struct sigaction by_default{};
  __sigaction(number, &by_default, nullptr);
  (void)raise(number);
}

void stand_in_for_default(int number) {
  struct sigaction action{};
  if (note_fault != nullptr && std::ranges::count(faults, number) > 0 &&
      __sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
    action.sa_handler = stand_in;
    action.sa_flags = SA_ONSTACK;
    __sigaction(number, &action, nullptr);
  }
}

sighandler_t after_change(int number, sighandler_t former) {
  stand_in_for_default(number);
  return former == stand_in ? SIG_DFL : former;
}

/// No handler can run on a stack that has overflowed.
void provide_signal_stack() {
  constexpr size_t bytes = size_t{1} << 18U;
  stack_t stack{};
  if (system_call(SYS_sigaltstack, nullptr, &stack) == 0 && stack.ss_flags == SS_DISABLE) {
    stack = {.ss_sp = map_memory<void>(bytes), .ss_flags = 0, .ss_size = bytes};
    system_call(SYS_sigaltstack, stack.ss_sp == nullptr ? nullptr : &stack, nullptr);
  }
}

} // namespace

void watch_faults(void (*note)(int number)) {
  note_fault = note;
  provide_signal_stack();
  std::ranges::for_each(faults, stand_in_for_default);
}

} // namespace tacit::runtime

using namespace tacit::runtime; // NOLINT(google-build-using-namespace): for the C functions below

extern "C" {

int tacit_sigaction(int number, const struct sigaction* action, struct sigaction* former) noexcept {
  const int result = next_sigaction(number, action, former);
  if (result == 0 && former != nullptr && former->sa_handler == stand_in) {
    former->sa_handler = SIG_DFL;
    former->sa_flags = 0;
    former->sa_restorer = nullptr;
  }
  stand_in_for_default(number);
  return result;
}

sighandler_t tacit_signal(int number, sighandler_t handler) noexcept {
  return after_change(number, next_signal(number, handler));
}

sighandler_t tacit_sysv_signal(int number, sighandler_t handler) noexcept {
  return after_change(number, next_sysv_signal(number, handler));
}

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier)
#pragma GCC visibility push(default)
[[gnu::weak, gnu::alias("tacit_sigaction")]] int sigaction(int, const struct sigaction*,
                                                           struct sigaction*) noexcept;
[[gnu::weak, gnu::alias("tacit_signal")]] sighandler_t signal(int, sighandler_t) noexcept;
// This is what `signal` means in strict ISO C.
[[gnu::weak, gnu::alias("tacit_sysv_signal")]] sighandler_t __sysv_signal(int,
                                                                          sighandler_t) noexcept;
#pragma GCC visibility pop
// NOLINTEND(readability-*,bugprone-reserved-identifier)

} // extern "C"
