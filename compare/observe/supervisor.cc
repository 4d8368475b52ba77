#include "compare/observe/supervisor.h"

#include "base/error.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

namespace tacit::compare {

using namespace base;

namespace {

/// Each hang costs seconds, so after so many the verdict stands, and the other tests are cut off.
constexpr size_t max_hangs = 3;
constexpr std::chrono::milliseconds between_looks(100);

/// A busy machine makes a test slow, so time alone counts only if it is far beyond the usual.
bool is_hang(const Cost& usual, double seconds, const Cost& spent) {
  const bool is_late = seconds > 2 + 10 * usual.seconds;
  return (is_late && spent.work > 1000 + 100 * usual.work) ||
         spent.seconds > 5 + 20 * usual.seconds || seconds > 30 + 30 * usual.seconds;
}

double processor_seconds_of(pid_t pid) {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) == 0) {
    clock_gettime(clock, &time);
  }
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / std::nano::den;
}

Descriptor listen_in(const std::filesystem::path& folder) {
  // A socket's path is too short for most folders.
  const Descriptor place(open(folder.c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format("/proc/self/fd/{}/{}", place.get(), abi::socket_file)
      .copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor listening(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (bind(listening.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      listen(listening.get(), SOMAXCONN) != 0) {
    throw Error("{}: cannot make a socket: {}", folder.string(), system_error());
  }
  return listening;
}

void reply(int listener, seccomp_notif_resp response) {
  ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response); // the process may have gone
}

} // namespace

Supervisor::Supervisor(const std::filesystem::path& folder, const std::filesystem::path& checkout,
                       Costs usual)
    : usual_(std::move(usual)), socket_(listen_in(folder)), stop_(eventfd(0, EFD_CLOEXEC)),
      command_files_{checkout} {
  for (const auto& [name, cost] : usual_) {
    longest_ = std::max(longest_, cost.seconds);
  }
  thread_ = std::thread([this] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    try {
      serve();
    } catch (const std::exception& error) {
      problem_ = error.what();
    }
    while (!processes_.empty()) {
      kill(processes_.begin()->second, Ending::Kind::cut_off);
      retire(processes_.begin()->first);
    }
    listeners_.clear();
    socket_ = Descriptor();
  });
}

Supervisor::~Supervisor() {
  finish();
}

Supervised Supervisor::finish() {
  if (thread_.joinable()) {
    eventfd_write(stop_.get(), 1);
    thread_.join();
  }
  Supervised result{{}, std::move(command_files_.outside_files), problem_};
  for (auto& [number, process] : std::exchange(ended_, {})) {
    result.processes.push_back(std::move(process));
  }
  return result;
}

void Supervisor::serve() {
  for (Clock::time_point last_look = Clock::now();;) {
    std::vector<pollfd> watched{{stop_.get(), POLLIN}, {socket_.get(), POLLIN}};
    for (const auto& [pid, process] : processes_) {
      watched.push_back({process.handle.get(), POLLIN});
    }
    for (const Descriptor& each : listeners_) {
      watched.push_back({each.get(), POLLIN});
    }
    for (const Read& each : reads_) {
      watched.push_back({each.input.get(), POLLIN});
    }
    poll(watched.data(), watched.size(), between_looks.count());
    auto next = watched.begin() + 2;
    for (auto each = processes_.begin(); each != processes_.end();) {
      if (const pid_t pid = (each++)->first; (next++)->revents != 0) {
        retire(pid);
      }
    }
    if (watched[0].revents != 0) {
      return;
    }
    std::erase_if(reads_, [this](const Read& each) { return try_read(each); });
    std::erase_if(listeners_, [&](const Descriptor& each) {
      const short events = (next++)->revents;
      if ((events & POLLIN) != 0) {
        answer(each.get());
      }
      return events == POLLHUP; // no process has that filter any more
    });
    if (watched[1].revents != 0) {
      admit();
    }
    if (Clock::now() - last_look >= between_looks) {
      last_look = Clock::now();
      for (auto& [pid, process] : processes_) {
        watch_for_hang(process);
      }
    }
  }
}

void Supervisor::admit() {
  const Descriptor connection(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  int error = 0;
  iovec data{&error, sizeof error};
  std::array descriptors{-1, -1}; // the log, and the filter
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> control{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  if (recvmsg(connection.get(), &message, MSG_CMSG_CLOEXEC) <= 0) {
    return;
  }
  if (const cmsghdr* head = CMSG_FIRSTHDR(&message)) {
    std::memcpy(descriptors.data(), CMSG_DATA(head), head->cmsg_len - CMSG_LEN(0));
  }
  const Descriptor log(descriptors[0]);
  if (descriptors[1] >= 0) {
    listeners_.emplace_back(descriptors[1]);
  }
  if (error != 0) {
    problem_ = fmt::format("the kernel would not let tacit see what the tests write (seccomp: {})",
                           std::strerror(error));
  }
  if (processes_.contains(peer.pid)) { // it has called exec
    processes_.at(peer.pid).forced_ending = Ending::Kind::cut_off;
    retire(peer.pid);
  }
  Process& process =
      processes_
          .emplace(peer.pid,
                   Process{peer.pid,
                           Descriptor(static_cast<int>(syscall(SYS_pidfd_open, peer.pid, 0))),
                           SyscallObserver(peer.pid, LogFile(log), command_files_), count_++})
          .first->second;
  if (hangs_ >= max_hangs) {
    kill(process, Ending::Kind::cut_off);
  }
  send(connection.get(), "", 1, MSG_NOSIGNAL);
}

Supervisor::Process* Supervisor::process_of(pid_t thread) {
  auto found = processes_.find(thread);
  if (found == processes_.end()) {
    std::ifstream status(fmt::format("/proc/{}/status", thread));
    std::string word;
    while (status >> word && word != "Tgid:") {
    }
    pid_t pid = 0;
    status >> pid;
    found = processes_.find(pid);
  }
  return found == processes_.end() ? nullptr : &found->second;
}

void Supervisor::answer(int listener) {
  seccomp_notif call{};
  if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) {
    return;
  }
  // A program that tacit did not build has the filter of its parent, but no log.
  if (Process* process = process_of(static_cast<pid_t>(call.pid))) {
    const bool is_read = call.data.nr == SYS_read || call.data.nr == SYS_readv;
    if (Read read{listener, call, is_read ? process->syscalls.open_input() : Descriptor()};
        read.input.get() >= 0) {
      if (!try_read(read)) {
        reads_.push_back(std::move(read));
      }
      return;
    }
    process->syscalls.observe(call);
  }
  reply(listener, {.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

bool Supervisor::try_read(const Read& read) {
  Process* process = process_of(static_cast<pid_t>(read.call.pid));
  if (process == nullptr ||
      ioctl(read.listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &read.call.id) != 0) {
    return true;
  }
  const long result = process->syscalls.read_input(read.input, read.call);
  if (result != -EAGAIN) {
    reply(read.listener, {.id = read.call.id,
                          .val = std::max(result, 0L),
                          .error = static_cast<int>(std::min(result, 0L))});
  }
  return result != -EAGAIN;
}

void Supervisor::watch_for_hang(Process& process) {
  const abi::Log& log = process.syscalls.log().head();
  const Cost total{processor_seconds_of(process.pid), log.work};
  if (const abi::Name test = log.test; std::exchange(process.test, test) != test) {
    process.since = Clock::now();
    process.spent = total;
  }
  const auto known = usual_.find(process.test);
  // For a new test, the usual cost is not known.
  constexpr Cost of_new_test{10, uint64_t{1} << 50U};
  const Cost usual = known != usual_.end() ? known->second
                                           : Cost{longest_ + of_new_test.seconds, of_new_test.work};
  if (!usual_.empty() && process.forced_ending == Ending::Kind::unknown &&
      is_hang(usual, std::chrono::duration<double>(Clock::now() - process.since).count(),
              {total.seconds - process.spent.seconds, total.work - process.spent.work})) {
    ++hangs_;
    kill(process, Ending::Kind::hung);
  }
}

void Supervisor::kill(Process& process, Ending::Kind forced_ending) {
  process.forced_ending =
      process.forced_ending == Ending::Kind::unknown ? forced_ending : process.forced_ending;
  syscall(SYS_pidfd_send_signal, process.handle.get(), SIGKILL, nullptr, 0);
}

void Supervisor::retire(pid_t pid) {
  const auto node = processes_.extract(pid);
  const Process& process = node.mapped();
  const LogFile& log = process.syscalls.log();
  const std::optional<int> code = process.syscalls.exit_code();
  const Ending ending = code ? Ending{Ending::Kind::exited, *code}
                        : process.forced_ending != Ending::Kind::unknown
                            ? Ending{process.forced_ending}
                            : Ending{Ending::Kind::killed, log.head().fault};
  if (log.head().is_full() && ending.kind != Ending::Kind::hung) {
    problem_ = "a process made more calls than its log holds; split its tests among several";
  }
  ended_.emplace(process.number,
                 ProcessLog{log.finished(), ending, process.syscalls.input(), Clock::now()});
}

} // namespace tacit::compare
