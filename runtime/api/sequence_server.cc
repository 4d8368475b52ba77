// Replaces main in a driver. For the search, it is a fork server: a worker runs one sequence after
// another, and restores its state after each. If a sequence kills the worker, the server answers in
// its place, and forks the next. For recording, it runs the one sequence on its standard input.
#include "runtime/api/checked_heap.h"
#include "runtime/api/interpreter.h"
#include "runtime/api/process_state.h"
#include "runtime/api/watches.h"
#include "runtime/fuzz/call_log.h"
#include "runtime/fuzz/counters.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tacit::runtime {
namespace {

constinit abi::InterpreterMemory* shared = nullptr;
constinit const abi::Counters* counted_blocks = nullptr;
constinit uint64_t start_microseconds = 0;

constexpr long thousand = 1000;

/// The clock of a whole process only moves with the kernel's ticks while it has a timer.
uint64_t cpu_microseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * thousand * thousand + time.tv_nsec / thousand;
}

void report_blocks() {
  shared->session.microseconds = cpu_microseconds() - start_microseconds;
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

/// A limit of 0 removes the limit.
void limit_time(uint32_t milliseconds) {
  constexpr unsigned wall_seconds_per_cpu_second = 10;
  const itimerval limit{.it_value = {milliseconds / thousand, milliseconds % thousand * thousand}};
  setitimer(ITIMER_PROF, &limit, nullptr);
  alarm(milliseconds == 0 ? 0 : 1 + milliseconds * wall_seconds_per_cpu_second / thousand);
}

void run_sequence(abi::SequenceRun& session) {
  limit_time(session.cpu_milliseconds);
  start_microseconds = cpu_microseconds();
  checked_heap.start(session.paint, end_by_fault);
  watches.start(session, counted_blocks);
  interpret(session);
  limit_time(0);
  report_blocks();
  session.is_finished = true;
}

/// If the socket is broken, the request is still open.
bool answer(int status) {
  const abi::Answer ready = abi::Answer::ready;
  shared->exchange.status = status;
  shared->session.stage = abi::Stage::idle;
  const bool is_sent = write(abi::socket_descriptor, &ready, 1) == 1;
  if (!is_sent) {
    shared->session.stage = abi::Stage::running;
  }
  return is_sent;
}

/// The worker exits early if it has grown, and after a while in any case, since `restore` does not
/// undo mappings or signal handlers.
[[noreturn]] void work(const ProcessState& start) {
  constexpr size_t most_sequences = 1024;
  constexpr size_t most_heap_bytes = size_t{16} << 20U;
  abi::SequenceRun& session = shared->session;
  const pid_t worker = getpid();
  for (size_t served = 0;; ++served) {
    if (abi::Request request{};
        session.stage != abi::Stage::taken && read(abi::socket_descriptor, &request, 1) != 1) {
      session.stage = abi::Stage::closed;
      _exit(0);
    }
    if (session.needs_new_process && served > 0) {
      session.stage = abi::Stage::taken;
      _exit(0);
    }
    session.stage = abi::Stage::running;
    run_sequence(session);
    if (session.needs_new_process || served == most_sequences || getpid() != worker ||
        checked_heap.used_bytes() > most_heap_bytes || !start.can_restore()) {
      _exit(0);
    }
    close_range(STDERR_FILENO + 1, abi::socket_descriptor - 1, 0);
    start.restore();
    if (!answer(0)) {
      _exit(0);
    }
  }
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
  const ProcessState start;
  for (bool goes_on = answer(0); goes_on;) {
    const pid_t worker = fork();
    if (worker == 0) {
      work(start);
    }
    int status = 0;
    goes_on = worker > 0 && waitpid(worker, &status, 0) == worker &&
              shared->session.stage != abi::Stage::closed &&
              (shared->session.stage != abi::Stage::running || answer(status));
  }
  _exit(0);
}

int run_standard_input() {
  auto& session = *static_cast<abi::SequenceRun*>(std::calloc(1, sizeof(abi::SequenceRun)));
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
