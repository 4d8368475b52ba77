// Stands in for main in a driver. For the search, it forks for each sequence, so that nothing of
// one is left for the next. To be recorded, it runs the one sequence on its standard input.
#include "runtime/api/checked_heap.h"
#include "runtime/api/interpreter.h"
#include "runtime/api/watches.h"
#include "runtime/fuzz/call_log.h"
#include "runtime/fuzz/counters.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tacit::runtime {
namespace {

constinit abi::InterpreterMemory* shared = nullptr;
constinit const abi::Counters* counted_blocks = nullptr;

void report_blocks() {
  shared->session.watched = watches.take();
  report_hits(counted_blocks, shared->exchange);
}

void end_by_signal(int number, siginfo_t* cause, void* /*context*/) {
  if (number == SIGSEGV && checked_heap.is_guard(cause->si_addr)) {
    shared->session.fault = abi::Fault::overread;
  }
  report_blocks();
  (void)std::raise(number);
}

void end_by_fault(abi::Fault fault) {
  shared->session.fault = fault;
  report_blocks();
  _exit(0);
}

/// So that the blocks which led to a crash or a hang are known.
void catch_endings() {
  static constinit std::array<char, size_t{1} << 16U> spare_stack{};
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = end_by_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGPROF, SIGALRM}) {
    sigaction(number, &action, nullptr);
  }
}

[[noreturn]] void run_forked() {
  constexpr unsigned wall_seconds_per_cpu_second = 10;
  constexpr long thousand = 1000;
  abi::SequenceRun& session = shared->session;
  close(abi::socket_descriptor);
  const itimerval limit{.it_value = {session.cpu_milliseconds / thousand,
                                     session.cpu_milliseconds % thousand * thousand}};
  setitimer(ITIMER_PROF, &limit, nullptr);
  alarm(1 + session.cpu_milliseconds * wall_seconds_per_cpu_second / thousand);
  checked_heap.start(session.paint, end_by_fault);
  watches.start(session, counted_blocks);
  interpret(session);
  report_blocks();
  session.is_finished = true;
  _exit(0);
}

[[noreturn]] void serve_sequences() {
  shared = static_cast<abi::InterpreterMemory*>(mmap(nullptr, sizeof(abi::InterpreterMemory),
                                                     PROT_READ | PROT_WRITE, MAP_SHARED,
                                                     abi::exchange_descriptor, 0));
  close(abi::exchange_descriptor);
  counted_blocks = describe_blocks(shared->exchange);
  for (abi::ApiModule* each = all_api_modules; each != nullptr; each = each->next) {
    each->release = note_release;
  }
  checked_heap.reserve();
  catch_endings();
  for (char signal = 0; write(abi::socket_descriptor, &signal, 1) == 1 &&
                        read(abi::socket_descriptor, &signal, 1) == 1;) {
    const pid_t child = fork();
    if (child == 0) {
      run_forked();
    }
    rusage usage{};
    if (child < 0 || wait4(child, &shared->exchange.status, 0, &usage) < 0) {
      break;
    }
    constexpr uint64_t million = 1'000'000;
    shared->session.microseconds = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * million +
                                   usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
  }
  _exit(0);
}

int run_standard_input() {
  static constinit abi::SequenceRun session{};
  session.rounds = 1;
  if (std::fread(&session.calls, sizeof session.calls, 1, stdin) != 1) {
    return EXIT_FAILURE;
  }
  (void)std::fread(session.sequence.data(), 1, session.sequence.size(), stdin);
  interpret(session);
  return EXIT_SUCCESS;
}

} // namespace
} // namespace tacit::runtime

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __tacit_api_main() {
  const char* role = std::getenv(tacit::abi::role_variable);
  if (role != nullptr && *role == tacit::abi::server_role) {
    tacit::runtime::serve_sequences();
  }
  if (role != nullptr && *role == tacit::abi::describing_role) {
    return tacit::runtime::write_descriptions(tacit::abi::exchange_descriptor) ? EXIT_SUCCESS
                                                                               : EXIT_FAILURE;
  }
  return tacit::runtime::run_standard_input();
}
