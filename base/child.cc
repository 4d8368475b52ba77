#include "base/child.h"

#include "base/error.h"
#include "base/files.h"
#include "base/spawn.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tacit::base {
namespace {

constexpr std::array handled_signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD};
/// How long the processes that an interrupted command leaves get to end by themselves.
constexpr auto grace = std::chrono::seconds(1);

std::atomic<pid_t> running = 0;
std::atomic<int> interrupted_by = 0;
/// A shell waits out its command before it acts on SIGINT, so that has to reach them all.
std::atomic<bool> must_spread_interrupt = false;
std::array<struct sigaction, handled_signals.size()> former_actions;

// Catching SIGCHLD is what wakes the collector. The terminal has already sent its signals to the
// whole process group, so only those from other processes are passed on.
void pass_on(int number, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  if (number != SIGCHLD) {
    interrupted_by = number;
    if (const pid_t child = running; info->si_code <= 0 && child > 0) {
      kill(child, number);
      must_spread_interrupt = number == SIGINT;
    }
  }
  errno = saved;
}

void catch_signals() {
  struct sigaction action{};
  action.sa_sigaction = pass_on;
  action.sa_flags = SA_SIGINFO;
  for (size_t i = 0; i < handled_signals.size(); ++i) {
    sigaction(handled_signals[i], nullptr, &former_actions[i]);
    // An ignored signal stays ignored, for the child to inherit.
    if (former_actions[i].sa_handler != SIG_IGN || handled_signals[i] == SIGCHLD) {
      sigaction(handled_signals[i], &action, nullptr);
    }
  }
}

void restore_signals() {
  for (size_t i = 0; i < handled_signals.size(); ++i) {
    sigaction(handled_signals[i], &former_actions[i], nullptr);
  }
}

/// `added`, and those of tacit's own settings that it does not replace.
std::vector<std::string> environment_with(const std::vector<std::string>& added) {
  std::vector<std::string> settings = added;
  for (std::string& inherited : own_environment()) {
    const auto replaces = [&](const std::string& setting) {
      return inherited.starts_with(setting.substr(0, setting.find('=') + 1));
    };
    if (std::ranges::none_of(added, replaces)) {
      settings.push_back(std::move(inherited));
    }
  }
  return settings;
}

bool has_setting(const std::filesystem::path& process, const std::string& setting) {
  try {
    const std::string environment = read_file(process / "environ");
    return std::ranges::count(split(environment, '\0'), setting) > 0;
  } catch (const Error&) {
    return false; // it has gone, or is another user's
  }
}

} // namespace

ExitStatus ExitStatus::from_wait(int status) {
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                             : ExitStatus{.code = WEXITSTATUS(status)};
}

std::string ExitStatus::describe() const {
  return signal != 0 ? "was killed by " + signal_name(signal) : fmt::format("exited with {}", code);
}

Child::Child(const std::vector<std::string>& command, const std::vector<std::string>& environment,
             const Placement& placement)
    : mark_(environment.at(0)) {
  // No signal may come between the start of the child and the handlers' knowing of it.
  sigset_t all;
  sigset_t mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  catch_signals();
  pid_ = spawn(command, {.environment = environment_with(environment),
                         .folder = placement.folder,
                         .redirections = {{placement.input, STDIN_FILENO},
                                          {placement.output, STDOUT_FILENO},
                                          {placement.errors, STDERR_FILENO}},
                         .before_exec = [&] {
                           restore_signals();
                           sigprocmask(SIG_SETMASK, &mask, nullptr);
                         }});
  running = std::max(pid_, 0);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if (pid_ < 0) {
    const std::string cause = system_error();
    restore_signals();
    throw Error("{}: cannot run: {}", command[0], cause);
  }
}

Child::~Child() {
  if (!status_) {
    reap(pid_);
  }
  running = 0;
  if (interrupted_by != 0 && signal_descendants(SIGTERM)) {
    const auto deadline = std::chrono::steady_clock::now() + grace;
    while (signal_descendants(0) && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    signal_descendants(SIGKILL);
  }
  restore_signals();
}

int Child::interruption() {
  return interrupted_by;
}

// They are found by their environment, since a daemon has left its parent and its process group.
bool Child::signal_descendants(int number) const {
  bool found = false;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    if (pid > 0 && pid != pid_ && pid != getpid() && has_setting(entry->path(), mark_)) {
      found = kill(pid, number) == 0 || found;
    }
  }
  return found;
}

std::optional<ExitStatus> Child::poll() {
  if (must_spread_interrupt.exchange(false)) {
    signal_descendants(SIGINT);
  }
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    running = 0;
    status_ = ExitStatus::from_wait(status);
  }
  return status_;
}

ExitStatus Child::wait() {
  while (true) {
    siginfo_t info{};
    waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOWAIT);
    if (const std::optional<ExitStatus> status = poll()) {
      return *status;
    }
  }
}

bool has_exited(pid_t pid) {
  const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (process.get() < 0) {
    return kill(pid, 0) != 0 && errno == ESRCH;
  }
  pollfd state{.fd = process.get(), .events = POLLIN};
  return poll(&state, 1, 0) > 0;
}

void hold_closed_streams() {
  // Each gets the lowest number that is free. A report that cannot be written must still fail.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", (stream == STDERR_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    }
  }
}

void exit_like(const ExitStatus& status) {
  constexpr int signal_base = 128;
  (void)std::fflush(nullptr);
  if (status.signal != 0) {
    const rlimit no_core{0, 0}; // the child's core is the one of interest
    setrlimit(RLIMIT_CORE, &no_core);
    (void)std::signal(status.signal, SIG_DFL);
    (void)std::raise(status.signal);
  }
  _exit(status.signal != 0 ? signal_base + status.signal : status.code);
}

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name == nullptr ? "signal " + std::to_string(number) : std::string("SIG") + name;
}

} // namespace tacit::base
