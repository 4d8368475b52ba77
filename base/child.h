// The command that tacit runs. It shares tacit's input, output and terminal.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace tacit::base {

/// "SIGSEGV".
std::string signal_name(int number);

struct ExitStatus {
  int code = 0;
  int signal = 0; ///< 0 unless it was killed

  static ExitStatus from_wait(int status);
  [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
  /// "exited with 3", or "was killed by SIGTERM".
  [[nodiscard]] std::string describe() const;
};

/// Where a child runs, and the descriptors that it gets as its standard streams.
struct Placement {
  std::string folder = ".";
  int input = 0;
  int output = 1;
  int errors = 2;
};

/// While it exists, signals that ask tacit to stop go to the child instead, so that tacit can
/// finish the traces once the child has gone. After such a signal, nothing that it started is left.
class Child {
public:
  /// `environment` holds NAME=VALUE settings, which are added to tacit's own. The first is
  /// unique to this child, and marks the processes that come from it.
  Child(const std::vector<std::string>& command, const std::vector<std::string>& environment,
        const Placement& placement);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Does not wait.
  std::optional<ExitStatus> poll();
  ExitStatus wait();
  /// The signal that asked tacit to stop, or 0.
  [[nodiscard]] static int interruption();

private:
  /// Returns whether there were any, beside the child itself.
  bool signal_descendants(int number) const;

  std::string mark_;
  pid_t pid_ = 0;
  std::optional<ExitStatus> status_;
};

/// Whether the process has exited, whether or not its parent has waited for it.
bool has_exited(pid_t pid);

/// Gives /dev/null to each standard stream that is closed, so that no file of tacit's takes its
/// number. A child still finds it closed.
void hold_closed_streams();

/// Ends this process as the child ended.
[[noreturn]] void exit_like(const ExitStatus& status);

} // namespace tacit::base
