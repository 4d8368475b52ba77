#include "base/confined.h"

#include "base/error.h"

#include <csignal>

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tacit::base {

namespace {

constexpr rlim_t max_file_bytes = 64 * mebibyte;

std::vector<char*> list_of(const std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  return list;
}

void impose_limits(pid_t pid, const Launch& launch) {
  // The limit on its CPU time ends a process that tacit did not live to kill.
  const auto seconds =
      static_cast<rlim_t>(std::chrono::ceil<std::chrono::seconds>(launch.time).count());
  for (const auto& [resource, most] :
       {std::pair(RLIMIT_CORE, rlim_t{0}),
        {RLIMIT_FSIZE, max_file_bytes},
        {RLIMIT_CPU, 60 + 4 * seconds},
        {RLIMIT_DATA, launch.memory == 0 ? RLIM_INFINITY : launch.memory}}) {
    const rlimit limit{most, most};
    prlimit(pid, resource, &limit, nullptr);
  }
}

} // namespace

std::vector<std::string> own_environment() {
  std::vector<std::string> settings;
  for (char** each = environ; *each != nullptr; ++each) {
    settings.emplace_back(*each);
  }
  return settings;
}

Descriptor make_buffer() {
  return Descriptor(memfd_create("tacit", MFD_CLOEXEC));
}

void fill_buffer(const Descriptor& buffer, std::string_view bytes) {
  if (pwrite(buffer.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes) ||
      ftruncate(buffer.get(), std::ssize(bytes)) != 0 || lseek(buffer.get(), 0, SEEK_SET) != 0) {
    throw Error("cannot hand a program its input: {}", system_error());
  }
}

std::string empty_buffer(const Descriptor& buffer) {
  std::string bytes(static_cast<size_t>(lseek(buffer.get(), 0, SEEK_CUR)), '\0');
  if (!bytes.empty()) {
    bytes.resize(static_cast<size_t>(
        std::max<ssize_t>(pread(buffer.get(), bytes.data(), bytes.size(), 0), 0)));
    lseek(buffer.get(), 0, SEEK_SET);
  }
  return bytes;
}

Confined::Confined(const Launch& launch, std::initializer_list<std::pair<int, int>> descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }
  for (const auto& [from, to] : descriptors) {
    posix_spawn_file_actions_adddup2(&actions, from, to);
  }
  posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  errno = posix_spawnp(&pid_, launch.program.c_str(), &actions, &attributes,
                       list_of(launch.command).data(), list_of(launch.environment).data());
  const std::string cause = errno == 0 ? "" : system_error();
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (!cause.empty()) {
    throw Error("{}: cannot run: {}", launch.program, cause);
  }
  if (launch.time.count() > 0) {
    impose_limits(pid_, launch);
  }
  process_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
}

Confined::~Confined() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::optional<ExitStatus> Confined::wait(std::chrono::milliseconds time, int other) const {
  std::array events{pollfd{process_.get(), POLLIN}, pollfd{other, POLLIN}};
  while (poll(events.data(), events.size(), static_cast<int>(time.count())) < 0 && errno == EINTR) {
  }
  // It is not reaped yet, so its number cannot go to another process before the group is killed.
  siginfo_t info{};
  if (events[0].revents == 0 ||
      waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOWAIT) != 0) {
    return std::nullopt;
  }
  return info.si_code == CLD_EXITED ? ExitStatus{.code = info.si_status}
                                    : ExitStatus{.signal = info.si_status};
}

Behaviour run_confined(const Launch& launch, std::string_view input) {
  const Descriptor from = make_buffer();
  const Descriptor to = make_buffer();
  fill_buffer(from, input);
  const std::optional<ExitStatus> status =
      Confined(launch, {{from.get(), STDIN_FILENO}, {to.get(), STDOUT_FILENO}}).wait(launch.time);
  return {status, empty_buffer(to)};
}

ScratchFolder::ScratchFolder() {
  std::string name =
      std::filesystem::absolute(std::filesystem::temp_directory_path() / "tacit-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("{}: cannot make the folder: {}", name, system_error());
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

} // namespace tacit::base
