#include "base/spawn.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cerrno>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tacit::base {
namespace {

/// In the child. Writes errno to `report` if the program cannot be executed.
[[noreturn, gnu::noinline]] void execute(const char* program, char* const* arguments,
                                         char* const* environment, const SpawnOptions& options,
                                         int report) {
  for (const auto& [from, to] : options.redirections) {
    if (to >= report) {
      report = fcntl(report, F_DUPFD_CLOEXEC, to + 1);
    }
    dup2(from, to);
  }
  options.before_exec();
  if (options.folder == "." || chdir(options.folder.c_str()) == 0) {
    execvpe(program, arguments, environment);
  }
  const int cause = errno;
  _exit(write(report, &cause, sizeof cause) < 0 ? 1 : 0);
}

} // namespace

std::vector<std::string> own_environment() {
  std::vector<std::string> settings;
  for (char** each = environ; *each != nullptr; ++each) {
    settings.emplace_back(*each);
  }
  return settings;
}

pid_t spawn(const std::vector<std::string>& command, const SpawnOptions& options) {
  assert(!command.empty() && "a command begins with a program");
  const std::vector<char*> arguments = exec_list(command);
  const std::vector<char*> environment = exec_list(options.environment);
  const std::string& program = options.program.empty() ? command[0] : options.program;
  std::array<int, 2> report{};
  if (pipe2(report.data(), O_CLOEXEC) != 0) {
    return -1;
  }
  // fork would copy the page tables of a process that may hold gigabytes.
  const pid_t child = vfork(); // NOLINT(bugprone-unsafe-functions): spawn.h says why
  if (child == 0) {
    execute(program.c_str(), arguments.data(), environment.data(), options, report[1]);
  }
  int cause = errno;
  close(report[1]);
  const bool has_failed = child < 0 || read(report[0], &cause, sizeof cause) > 0;
  close(report[0]);
  if (has_failed && child > 0) {
    reap(child);
  }
  errno = cause;
  return has_failed ? -1 : child;
}

int reap(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::vector<char*> exec_list(const std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return list;
}

} // namespace tacit::base
