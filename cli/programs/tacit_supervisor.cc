// The first process of a sandbox. It starts a program, tells tacit exactly how that ended, which
// bubblewrap does not, and kills what the program leaves. See base/supervision.h.
#include "base/spawn.h"
#include "base/supervision.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

using namespace tacit::base;
using namespace tacit::base::supervision;

constexpr int tacit_socket = STDIN_FILENO;
constexpr rlim_t max_file_bytes = rlim_t{64} << 20U;

void set_limit(int resource, rlim_t most) {
  const rlimit limit{most, most};
  setrlimit(resource, &limit);
}

int held(size_t index) {
  return first_held_descriptor + static_cast<int>(index);
}

/// In the child: a process group of its own, and its limits.
void isolate(const Request& request) {
  setpgid(0, 0);
  if (request.has_limits) {
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_FSIZE, max_file_bytes);
  }
  if (request.memory != 0) {
    set_limit(RLIMIT_DATA, request.memory);
  }
}

/// Starts what the request in the first held descriptor asks for. Returns -1 and sets errno if it
/// cannot be executed.
pid_t start(size_t descriptors) {
  std::string bytes(static_cast<size_t>(lseek(held(0), 0, SEEK_END)), '\0');
  Request request;
  if (pread(held(0), bytes.data(), bytes.size(), 0) < static_cast<ssize_t>(sizeof request)) {
    return -1;
  }
  std::memcpy(&request, bytes.data(), sizeof request);
  std::vector<std::string> words;
  for (size_t at = sizeof request; at < bytes.size(); at += words.back().size() + 1) {
    words.emplace_back(bytes.c_str() + at);
  }
  const auto arguments = words.begin() + 2;
  const auto environment = arguments + static_cast<ptrdiff_t>(request.arguments);

  static const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  SpawnOptions options{
      .program = words[1],
      .environment = {environment, words.end()},
      .folder = words[0],
      .redirections = {{nothing, STDIN_FILENO}, {nothing, STDOUT_FILENO}, {nothing, STDERR_FILENO}},
      .before_exec = [&] { isolate(request); }};
  for (size_t i = 1; i < descriptors; ++i) {
    if (request.numbers[i] >= 0) {
      options.redirections.emplace_back(held(i), request.numbers[i]);
    }
  }
  const pid_t program = spawn({arguments, environment}, options);
  // A pipe must close when the program closes it.
  for (const auto& [from, to] : options.redirections) {
    if (program > 0 && from != nothing) {
      close(from);
    }
  }
  return program;
}

/// Until the program ends, or tacit speaks or has gone. Orphans are reaped meanwhile, since a test
/// may wait for a daemon's process id to vanish.
void await_end(pid_t program) {
  sigset_t child_ended;
  sigset_t before;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  sigprocmask(SIG_BLOCK, &child_ended, &before);
  for (pollfd tacit{.fd = tacit_socket, .events = POLLIN}; tacit.revents == 0;) {
    siginfo_t ended{};
    waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == program) {
      break;
    }
    if (ended.si_pid != 0) {
      waitpid(ended.si_pid, nullptr, 0);
    } else {
      ppoll(&tacit, 1, nullptr, &before);
    }
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

/// Returns whether any process is left to reap. Orphans become children of this process, so without
/// a sandbox they are reached one generation after another.
bool kill_descendants() {
  if (getpid() == 1) {
    return kill(-1, SIGKILL) == 0;
  }
  bool found = false;
  if (FILE* children = std::fopen("/proc/thread-self/children", "re")) {
    for (std::array<char, 16> child{}; std::fscanf(children, "%15s", child.data()) == 1;) {
      found |= kill(static_cast<pid_t>(std::strtol(child.data(), nullptr, 10)), SIGKILL) == 0;
    }
    (void)std::fclose(children);
  }
  return found;
}

/// Returns the program's status.
int kill_and_reap(pid_t program) {
  kill(-program, SIGKILL);
  kill(program, SIGKILL);
  const int status = reap(program);
  while (kill_descendants() && wait(nullptr) > 0) {
  }
  return status;
}

Message supervise(const Descriptors& received) {
  for (size_t i = 0; i < received.count; ++i) {
    dup3(received.numbers[i], held(i), O_CLOEXEC);
    close(received.numbers[i]);
  }
  const pid_t program = start(received.count);
  Message answer{Kind::failed, errno};
  if (program > 0) {
    send_message(tacit_socket, {Kind::started});
    await_end(program);
    answer = {Kind::ended, kill_and_reap(program)};
  }
  for (size_t i = 0; i < received.count; ++i) {
    close(held(i));
  }
  return answer;
}

} // namespace

int main() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  struct sigaction wake{};
  wake.sa_handler = [](int /*number*/) {};
  wake.sa_flags = SA_RESTART;
  sigaction(SIGCHLD, &wake, nullptr);
  const int root = open("/", O_PATH | O_CLOEXEC);
  send_message(tacit_socket, {Kind::ready}, std::span(&root, 1));
  close(root);
  Message message;
  for (Descriptors received; receive_message(tacit_socket, message, received);) {
    if (message.kind == Kind::start) {
      send_message(tacit_socket, supervise(received));
    }
  }
}
