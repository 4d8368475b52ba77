// Watches the observed processes of a command, from a thread of its own, and ends those that hang.
#pragma once

#include "compare/observe/syscall_observer.h"

#include <chrono>
#include <list>
#include <thread>

namespace tacit::compare {

struct Ending {
  enum class Kind : uint8_t { unknown, exited, killed, hung, cut_off };
  Kind kind = Kind::unknown;
  int code = 0; ///< the exit status, or the signal if that is known

  [[nodiscard]] bool is_crash() const { return kind == Kind::killed || kind == Kind::hung; }
  bool operator==(const Ending&) const = default;
};

struct Cost {
  double seconds = 0;
  uint64_t work = 0;
};
/// What each test took in the base, by its name. If this is empty, nothing counts as a hang.
using Costs = std::map<abi::Name, Cost>;

struct ProcessLog {
  LogFile log;
  Ending ending;
  StandardInput input;
  std::chrono::steady_clock::time_point end;
};

struct Supervised {
  std::vector<ProcessLog> processes; ///< in the order that they began
  std::set<std::filesystem::path> outside_files;
  std::string problem; ///< why something was not seen
};

class Supervisor {
public:
  /// `folder` is for the logs.
  Supervisor(const std::filesystem::path& folder, const std::filesystem::path& checkout,
             Costs usual);
  ~Supervisor();

  /// Call it when the command has ended. It ends the processes that are left.
  Supervised finish();

private:
  using Clock = std::chrono::steady_clock;

  struct Process {
    pid_t pid;
    base::Descriptor handle;
    SyscallObserver syscalls;
    size_t number;
    Ending::Kind forced_ending = Ending::Kind::unknown;
    /// The test that it is running, and the time and cost when that test was first seen.
    abi::Name test = 0;
    Clock::time_point since = Clock::now();
    Cost spent;
  };
  struct Read {
    int listener;
    seccomp_notif call;
    base::Descriptor input;
  };

  void serve();
  void admit();
  void answer(int listener);
  bool try_read(const Read& read);
  Process* process_of(pid_t thread);
  void watch_for_hang(Process& process);
  void kill(Process& process, Ending::Kind forced_ending);
  void retire(pid_t pid);

  Costs usual_;
  double longest_ = 0;
  size_t hangs_ = 0;
  base::Descriptor socket_;
  base::Descriptor stop_;
  std::list<base::Descriptor> listeners_;
  std::list<Read> reads_;
  std::map<pid_t, Process> processes_;
  std::map<size_t, ProcessLog> ended_;
  size_t count_ = 0;
  CommandFiles command_files_;
  std::string problem_;
  std::thread thread_;
};

} // namespace tacit::compare
