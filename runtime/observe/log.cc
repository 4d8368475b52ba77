// Output and files are observed below the C library, so it does not matter which function writes
// them. A seccomp filter stops the system calls that matter, tacit looks at each, and lets it go
// on.
#include "runtime/observe/log.h"

#include "runtime/memory/tables.h"

#include <array>
#include <cstdlib>

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace tacit::runtime {
namespace {

#if defined(__x86_64__)
constexpr uint32_t own_architecture = AUDIT_ARCH_X86_64;
#define TACIT_OLDER_CALLS                                                                          \
  SYS_open, SYS_creat, SYS_rename, SYS_link, SYS_symlink, SYS_mkdir, SYS_rmdir, SYS_unlink,        \
      SYS_chmod,
#else
constexpr uint32_t own_architecture = AUDIT_ARCH_AARCH64;
#define TACIT_OLDER_CALLS
#endif

/// With reads of the standard input.
constexpr auto supervised_calls = std::to_array<uint32_t>(
    {TACIT_OLDER_CALLS SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_pwritev2, SYS_sendto,
     SYS_sendmsg, SYS_openat, SYS_close, SYS_renameat, SYS_renameat2, SYS_linkat, SYS_symlinkat,
     SYS_mkdirat, SYS_unlinkat, SYS_fchmodat, SYS_truncate, SYS_exit_group});

std::array<char, PATH_MAX> folder_path;
constinit Set instructions{};

template <typename... Arguments>
long own_call(long number, Arguments... arguments) {
  SystemArguments words{(long)arguments...}; // NOLINT(google-readability-casting): also pointers
  words.back() = abi::own_system_call;
  long result = 0;
  do {
    result = enter_kernel(number, words);
  } while (result == -EINTR);
  enter_kernel(SYS_getpid, {}); // so that the register does not mark a later call of the program's
  return result;
}

/// Closes it at the end of the scope. It is negative if it could not be opened.
struct OwnDescriptor {
  long number;
  ~OwnDescriptor() { own_call(SYS_close, number); }
};

OwnDescriptor open_folder() {
  return {own_call(SYS_openat, AT_FDCWD, folder_path.data(), O_PATH | O_CLOEXEC)};
}

char* put_text(char* out, const char* text) {
  return std::copy_n(text, text_size(text, PATH_MAX), out);
}

char* put_decimal(char* out, uint64_t number) {
  out = number >= 10 ? put_decimal(out, number / 10) : out;
  *out = static_cast<char>('0' + number % 10);
  return out + 1;
}

/// Returns the descriptor that tells of the calls, or minus the number of an error.
long install_filter() {
  constexpr size_t other_instructions = 11;
  std::array<sock_filter, supervised_calls.size() + other_instructions> code{};
  constexpr size_t allow = code.size() - 2;
  constexpr size_t notify = code.size() - 1;
  size_t at = 0;
  const auto fetch = [&](uint32_t offset) {
    code[at++] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset);
  };
  const auto branch = [&](uint32_t value, size_t if_equal, size_t if_not) {
    code[at] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, static_cast<uint8_t>(if_equal - at - 1),
                        static_cast<uint8_t>(if_not - at - 1));
    ++at;
  };
  constexpr size_t unless_own = allow - 2;
  fetch(offsetof(seccomp_data, arch));
  branch(own_architecture, at + 1, allow);
  fetch(offsetof(seccomp_data, nr));
  for (const uint32_t number : supervised_calls) {
    branch(number, unless_own, at + 1);
  }
  branch(SYS_read, at + 2, at + 1);
  branch(SYS_readv, at + 1, allow);
  fetch(offsetof(seccomp_data, args[0]));
  branch(STDIN_FILENO, unless_own, allow);
  fetch(offsetof(seccomp_data, args[5]));
  branch(abi::own_system_call, allow, notify);
  code[allow] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  code[notify] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);

  const sock_fprog program{code.size(), code.data()};
  constexpr long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
  enter_kernel(SYS_prctl, {PR_SET_NO_NEW_PRIVS, 1});
  // Since Linux 5.19, a signal need not interrupt a call that tacit is looking at.
  const long listener = own_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                 flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, &program);
  return listener != -EINVAL ? listener
                             : own_call(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

/// Sends tacit the log, and the filter's descriptor or the error. Waits until it has them.
bool announce(long folder, long log, bool has_filter) {
  // A socket's path is too short for most folders.
  sockaddr_un address{.sun_family = AF_UNIX};
  char* end = put_decimal(put_text(address.sun_path, "/proc/self/fd/"), folder);
  put_text(put_text(end, "/"), abi::socket_file);
  const OwnDescriptor socket{own_call(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)};
  if (own_call(SYS_connect, socket.number, &address, sizeof address) != 0) {
    return false;
  }
  const OwnDescriptor listener{has_filter ? -EBUSY : install_filter()};
  // EBUSY says that the filter of a parent serves this process too.
  int error = listener.number >= 0 || listener.number == -EBUSY ? 0 : -listener.number;
  const size_t bytes = (listener.number >= 0 ? 2 : 1) * sizeof(int);
  const std::array descriptors{static_cast<int>(log), static_cast<int>(listener.number)};
  alignas(cmsghdr) std::array<uint8_t, CMSG_SPACE(sizeof descriptors)> control{};
  store(control.data(), cmsghdr{CMSG_LEN(bytes), SOL_SOCKET, SCM_RIGHTS});
  store(control.data() + CMSG_LEN(0), descriptors);
  iovec data{&error, sizeof error};
  const msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  return own_call(SYS_sendmsg, socket.number, &message, MSG_NOSIGNAL) > 0 &&
         own_call(SYS_read, socket.number, &error, 1) > 0;
}

abi::Log* open_log(bool has_filter) {
  const OwnDescriptor folder = open_folder();
  timespec now{};
  own_call(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  std::array<char, 64> name{};
  char* end = put_text(put_decimal(name.data(), own_call(SYS_getpid)), "-");
  put_text(put_decimal(end, now.tv_nsec), ".log");
  const OwnDescriptor file{own_call(SYS_openat, folder.number, name.data(),
                                    O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  // tacit gives the file its size, since this process may have a limit on that.
  abi::Log* log = announce(folder.number, file.number, has_filter)
                      ? map_memory<abi::Log>(abi::Log::capacity, MAP_SHARED, file.number)
                      : nullptr;
  own_call(SYS_madvise, log, log == nullptr ? 0 : abi::Log::capacity, MADV_RANDOM);
  // Both have it mapped now. Without a name, it need never reach the disk.
  own_call(SYS_unlinkat, folder.number, name.data(), 0);
  return log;
}

uint64_t key_of(abi::Instruction::Kind kind, abi::Name name) {
  return abi::mix(name, static_cast<uint64_t>(kind));
}

void read_plan() {
  const OwnDescriptor folder = open_folder();
  const OwnDescriptor file{
      own_call(SYS_openat, folder.number, abi::plan_file, O_RDONLY | O_CLOEXEC)};
  std::array<abi::Instruction, 256> piece{};
  for (long bytes = 0; (bytes = own_call(SYS_read, file.number, piece.data(), sizeof piece)) > 0;) {
    for (const abi::Instruction& each : std::span(piece).first(bytes / sizeof piece[0])) {
      instructions[key_of(each.kind, each.name)] = {};
    }
  }
}

} // namespace

bool join_observation() {
  const char* path = secure_getenv(abi::observation_variable);
  if (path == nullptr) {
    return false;
  }
  std::copy_n(path, text_size(path, folder_path.size() - 1), folder_path.data());
  read_plan();
  observation = open_log(/*has_filter=*/false);
  return observation != nullptr;
}

void start_new_log() {
  system_call(SYS_munmap, observation, abi::Log::capacity);
  observation = open_log(/*has_filter=*/true);
  if (observation == nullptr) { // tacit has gone, so nobody reads it
    observation = reinterpret_cast<abi::Log*>(map_or_trap<uint8_t>(abi::Log::capacity));
  }
}

bool is_planned(abi::Instruction::Kind kind, abi::Name name) {
  return instructions.size() != 0 && instructions.contains(key_of(kind, name));
}

void publish(const abi::Catalogue& catalogue) {
  const OwnDescriptor folder = open_folder();
  std::array<char, 64> name{};
  put_text(put_decimal(name.data(), catalogue.hash), ".catalogue");
  const OwnDescriptor file{own_call(SYS_openat, folder.number, name.data(),
                                    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (file.number >= 0) {
    own_call(SYS_write, file.number, &catalogue + 1, catalogue.bytes);
  }
}

void settle_files() {
  if (observation->has_changed_files.load(std::memory_order_relaxed)) {
    enter_kernel(SYS_write, {abi::settling_descriptor});
  }
}

void log_event(abi::EventKind kind, uint32_t thread, const EventWords& words,
               std::span<const std::byte> payload) {
  if (abi::Event* event = observation->add(payload.size())) {
    event->flags = words.flags;
    event->thread = thread;
    event->number = words.number;
    event->name = words.name;
    event->first = words.first;
    event->second = words.second;
    event->third = words.third;
    copy_bytes(reinterpret_cast<uint8_t*>(event + 1),
               reinterpret_cast<const uint8_t*>(payload.data()), payload.size());
    event->kind.store(kind, std::memory_order_release);
  }
}

} // namespace tacit::runtime
