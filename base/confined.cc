#include "base/confined.h"

#include "base/bubblewrap.h"
#include "base/byte_writer.h"
#include "base/error.h"
#include "base/supervision.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <unistd.h>

namespace tacit::base {

using namespace supervision;

namespace {

namespace fs = std::filesystem;

/// tacit's programs are in bin/ and in lib/tacit/.
fs::path find_supervisor() {
  constexpr const char* name = "tacit-supervisor";
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  return fs::exists(folder / name) ? folder / name : folder.parent_path() / "lib/tacit" / name;
}

/// In a session of its own, which a terminal's signals do not reach.
pid_t spawn_in_session(const std::vector<std::string>& command, int input, int errors) {
  return spawn(
      command,
      {.redirections = {{input, STDIN_FILENO}, {errors, STDOUT_FILENO}, {errors, STDERR_FILENO}},
       .before_exec = [] {
         setsid();
         close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
       }});
}

[[noreturn]] void refuse(const Launch& launch, std::string_view cause) {
  cause = cause.substr(0, cause.find('\n'));
  if (launch.is_unconfined) {
    throw Error("{}: cannot run: {}", find_supervisor().string(), cause);
  }
  throw Error("cannot make a sandbox for the program: {}\n  It takes bubblewrap 0.11 or later, and "
              "the right to make namespaces. With --no-sandbox, the program runs with all your "
              "rights, and may change or delete your files.",
              cause);
}

/// The file of a Request, and the descriptors that go with it.
struct Parcel {
  Descriptor file = make_buffer();
  std::vector<int> descriptors{file.get()};
  Request request;

  /// Returns the number under which the supervisor holds it.
  int add(int descriptor, int number) {
    assert(descriptors.size() < max_descriptors && "too many descriptors for one program");
    request.numbers.at(descriptors.size()) = number;
    descriptors.push_back(descriptor);
    return first_held_descriptor + static_cast<int>(descriptors.size()) - 1;
  }
};

/// tacit cannot be seen from the sandbox, so the supervisor holds what a setting names.
std::string translate_setting(const std::string& setting, Parcel& parcel) {
  static const std::string own = fmt::format("=/proc/{}/fd/", getpid());
  const size_t at = setting.find(own);
  if (at == std::string::npos) {
    return setting;
  }
  const int held = parcel.add(std::stoi(setting.substr(at + own.size())), -1);
  return fmt::format("{}=/proc/1/fd/{}", setting.substr(0, at), held);
}

Parcel pack(const Launch& launch, Redirections descriptors) {
  Parcel parcel{.request = {.arguments = launch.command.size(),
                            .memory = launch.memory,
                            .has_limits = launch.time.count() > 0}};
  for (const auto& [from, to] : descriptors) {
    parcel.add(from, to);
  }
  std::vector<std::string> words{fs::absolute(launch.folder), launch.program};
  words.insert(words.end(), launch.command.begin(), launch.command.end());
  for (const std::string& setting : launch.environment) {
    words.push_back(launch.is_unconfined ? setting : translate_setting(setting, parcel));
  }
  ByteWriter out;
  out.fixed(parcel.request);
  for (const std::string& word : words) {
    out.bytes.append(word.c_str(), std::strlen(word.c_str()) + 1);
  }
  fill_buffer(parcel.file, out.bytes);
  return parcel;
}

/// Nothing if the supervisor has gone.
std::optional<Message> receive_answer(int socket) {
  Message message;
  Descriptors none;
  return receive_message(socket, message, none) ? std::optional(message) : std::nullopt;
}

} // namespace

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

void require_sandbox() {
  const Sandbox trial({.folder = "."});
}

Sandbox::Sandbox(const Launch& launch) {
  while (!try_to_start(launch)) {
  }
}

bool Sandbox::try_to_start(const Launch& launch) {
  static const std::string supervisor = find_supervisor();
  std::vector<std::string> command;
  BubblewrapPlan plan;
  if (!launch.is_unconfined) {
    std::vector<std::string> folders = launch.private_folders;
    if (std::ranges::count(launch.shared_folders, launch.folder) == 0) {
      folders.push_back(launch.folder);
    }
    plan = plan_bubblewrap(std::move(folders), launch.shared_folders);
    command = std::move(plan.options);
    command.insert(command.begin(), "bwrap");
  }
  command.push_back(supervisor);

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error("{}: cannot run: {}", launch.program, system_error());
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor errors = make_buffer();
  pid_ = spawn_in_session(command, Descriptor(ends[1]).get(), errors.get());
  if (pid_ < 0) {
    refuse(launch, fmt::format("{}: {}", command[0], system_error()));
  }
  Message ready;
  Descriptors received;
  if (!receive_message(socket_.get(), ready, received)) {
    reap(pid_);
    if (std::error_code ignored; !std::ranges::all_of(
            plan.overlays, [&](const fs::path& each) { return fs::exists(each, ignored); })) {
      return false;
    }
    refuse(launch, empty_buffer(errors));
  }
  const Descriptor root(received.numbers[0]);
  for (const fs::path& layer : plan.layers) {
    layers_.emplace_back(openat(root.get(), layer.relative_path().c_str(), O_PATH | O_CLOEXEC));
  }
  free_inodes_ = count_free_inodes();
  return true;
}

Sandbox::~Sandbox() {
  shutdown(socket_.get(), SHUT_RDWR);
  reap(pid_);
}

// An overlay takes an inode for each file that is made, copied to be changed, or hidden.
uint64_t Sandbox::count_free_inodes() const {
  uint64_t total = 0;
  for (const Descriptor& layer : layers_) {
    struct statfs state{};
    fstatfs(layer.get(), &state);
    total += state.f_ffree;
  }
  return total;
}

Confined::Confined(const Launch& launch, Redirections descriptors)
    : own_sandbox_(std::in_place, launch), socket_(own_sandbox_->socket_.get()) {
  start(launch, descriptors);
}

Confined::Confined(const Sandbox& sandbox, const Launch& launch, Redirections descriptors)
    : socket_(sandbox.socket_.get()) {
  start(launch, descriptors);
}

void Confined::start(const Launch& launch, Redirections descriptors) const {
  const Parcel parcel = pack(launch, descriptors);
  const std::optional<Message> answer = send_message(socket_, {Kind::start}, parcel.descriptors)
                                            ? receive_answer(socket_)
                                            : std::nullopt;
  if (!answer) {
    throw Error("{}: cannot run: its sandbox has gone", launch.program);
  }
  if (answer->kind == Kind::failed) {
    errno = answer->value;
    throw Error("{}: cannot run: {}", launch.program, system_error());
  }
}

Confined::~Confined() {
  if (!status_) {
    send_message(socket_, {Kind::stop});
    receive_answer(socket_);
  }
}

std::optional<ExitStatus> Confined::wait(std::chrono::milliseconds time, int other) const {
  std::array events{pollfd{socket_, POLLIN}, pollfd{other, POLLIN}};
  while (!status_ && poll(events.data(), events.size(), static_cast<int>(time.count())) < 0 &&
         errno == EINTR) {
  }
  if (events[0].revents != 0) {
    const std::optional<Message> ended = receive_answer(socket_);
    status_ = ended ? ExitStatus::from_wait(ended->value) : ExitStatus{.signal = SIGKILL};
  }
  return status_;
}

Behaviour run_confined(const Launch& launch, std::string_view input) {
  return run_confined(Sandbox(launch), launch, input);
}

Behaviour run_confined(const Sandbox& sandbox, const Launch& launch, std::string_view input) {
  const Descriptor from = make_buffer();
  const Descriptor to = make_buffer();
  fill_buffer(from, input);
  const std::optional<ExitStatus> status =
      Confined(sandbox, launch, {{from.get(), STDIN_FILENO}, {to.get(), STDOUT_FILENO}})
          .wait(launch.time);
  return {status, empty_buffer(to)};
}

} // namespace tacit::base
