// The first process of a sandbox. It starts a program, tells tacit exactly how that ended, which
// bubblewrap does not, and kills what the program leaves. See base/supervision.h.
#include "base/supervision.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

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

/// In the forked child. Returns only if it fails, with errno set.
void execute(size_t descriptors) {
  const auto size = static_cast<size_t>(lseek(held(0), 0, SEEK_END));
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, held(0), 0);
  if (memory == MAP_FAILED) {
    return;
  }
  const Request& request = *static_cast<const Request*>(memory);
  std::vector<char*> words;
  char* const bytes = static_cast<char*>(memory);
  for (size_t at = sizeof request; at < size; at += std::strlen(bytes + at) + 1) {
    words.push_back(bytes + at);
  }
  constexpr size_t first_argument = 2;
  const size_t arguments_end = first_argument + request.arguments;
  words.insert(words.begin() + static_cast<ptrdiff_t>(arguments_end), nullptr);
  words.push_back(nullptr);

  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    dup2(nothing, stream);
  }
  for (size_t i = 1; i < descriptors; ++i) {
    if (request.numbers[i] >= 0) {
      dup2(held(i), request.numbers[i]);
    }
  }
  setpgid(0, 0);
  if (request.has_limits) {
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_FSIZE, max_file_bytes);
  }
  if (request.memory != 0) {
    set_limit(RLIMIT_DATA, request.memory);
  }
  if (chdir(words[0]) == 0) {
    execvpe(words[1], &words[first_argument], &words[arguments_end + 1]);
  }
}

/// Returns -1 and sets errno if the program cannot be executed.
pid_t start(size_t descriptors) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    return -1;
  }
  const pid_t program = fork();
  if (program == 0) {
    const int report = fcntl(ends[1], F_DUPFD_CLOEXEC, held(max_descriptors));
    execute(descriptors);
    const int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 1 : 0);
  }
  int cause = errno;
  close(ends[1]);
  const bool has_failed = program < 0 || read(ends[0], &cause, sizeof cause) > 0;
  close(ends[0]);
  if (has_failed && program > 0) {
    waitpid(program, nullptr, 0);
  }
  errno = cause;
  return has_failed ? -1 : program;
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
  int status = 0;
  waitpid(program, &status, 0);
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
    // A pipe must close when the program closes it.
    Request request;
    if (pread(held(0), &request, sizeof request, 0) == sizeof request) {
      for (size_t i = 1; i < received.count; ++i) {
        if (request.numbers[i] >= 0) {
          close(held(i));
        }
      }
    }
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
