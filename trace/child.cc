#include "trace/child.h"

#include "trace/error.h"
#include "trace/files.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tacit {
namespace {

// A write past a file size limit must fail as an error, so SIGXFSZ is caught too.
constexpr std::array handled_signals{SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGCHLD, SIGXFSZ};

std::atomic<pid_t> running = 0;
std::array<struct sigaction, handled_signals.size()> former_actions;

// Catching SIGCHLD is what wakes the collector. The terminal has already sent its signals to the
// whole process group, so only those from other processes are passed on.
void pass_on(int number, siginfo_t* info, void* /*context*/) {
  const int saved = errno;
  if (number != SIGCHLD && number != SIGXFSZ && info->si_code <= 0 && running > 0) {
    kill(running, number);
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

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  return pointers;
}

} // namespace

Child::Child(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  std::vector<char*> arguments = pointers_to(command);
  std::vector<char*> settings = pointers_to(environment);
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const auto replaces = [&](const std::string& setting) {
      return std::string_view(*inherited).starts_with(setting.substr(0, setting.find('=') + 1));
    };
    if (std::ranges::none_of(environment, replaces)) {
      settings.push_back(*inherited);
    }
  }
  arguments.push_back(nullptr);
  settings.push_back(nullptr);
  catch_signals();
  errno = posix_spawnp(&pid_, arguments[0], nullptr, nullptr, arguments.data(), settings.data());
  if (errno != 0) {
    const std::string cause = system_error();
    restore_signals();
    throw Error("{}: cannot run: {}", command[0], cause);
  }
  running = pid_;
}

Child::~Child() {
  while (!status_ && waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
  running = 0;
  restore_signals();
}

std::optional<ExitStatus> Child::poll() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    running = 0;
    status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                  : ExitStatus{.code = WEXITSTATUS(status)};
  }
  return status_;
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

} // namespace tacit
