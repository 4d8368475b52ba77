// A file is compared by its name, its mode and its contents once it is closed. So it does not
// matter how it was written, and a file that one call creates and removes is ignored.
#include "compare/observe/syscall_observer.h"

#include "base/paths.h"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <utility>

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tacit::compare {

using namespace base;

namespace {

namespace fs = std::filesystem;

/// The limit on one process's output and files. Beyond it, only a digest is kept.
constexpr size_t max_logged_bytes = size_t{32} << 20U;
constexpr size_t max_file_bytes = size_t{1} << 20U;
constexpr size_t shown_input_bytes = 40;
constexpr size_t piece_bytes = size_t{1} << 16U;

uint64_t add_bytes(uint64_t digest, std::string_view bytes) {
  for (const char each : bytes) {
    digest = abi::add_byte(digest, static_cast<uint8_t>(each));
  }
  return digest;
}

bool is_kernels(const fs::path& path) {
  return path.empty() || is_within(path, "/proc") || is_within(path, "/sys") ||
         (is_within(path, "/dev") && !is_within(path, "/dev/shm"));
}

/// The compiler's own code writes these, and they differ with any edit.
bool is_coverage(const fs::path& path) {
  return is_one_of(path.extension().string(), ".gcda .profraw");
}

bool is_machine_code(const fs::path& path) {
  std::array<char, 4> start{};
  std::ifstream(path).read(start.data(), start.size());
  return std::string_view(start.data(), start.size()) == "\177ELF";
}

/// Rewrites an older system call as the one that replaces it.
seccomp_data modern_form(const seccomp_data& call) {
#ifdef SYS_open
  const auto& word = call.args;
  constexpr auto here = static_cast<__u64>(AT_FDCWD);
  switch (call.nr) {
  case SYS_open:
    return {.nr = SYS_openat, .args = {here, word[0], word[1]}};
  case SYS_creat:
    return {.nr = SYS_openat, .args = {here, word[0], O_WRONLY | O_CREAT}};
  case SYS_rename:
    return {.nr = SYS_renameat, .args = {here, word[0], here, word[1]}};
  case SYS_link:
  case SYS_symlink:
    return {.nr = SYS_mkdirat, .args = {here, word[1]}};
  case SYS_mkdir:
  case SYS_chmod:
    return {.nr = SYS_mkdirat, .args = {here, word[0]}};
  case SYS_unlink:
  case SYS_rmdir:
    return {.nr = SYS_unlinkat, .args = {here, word[0]}};
  default:
    break;
  }
#endif
  return call;
}

} // namespace

uint64_t digest_of_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) {
    return 0;
  }
  std::ifstream file(path);
  std::string piece(piece_bytes, '\0');
  uint64_t digest = 1;
  while (file.read(piece.data(), piece_bytes).gcount() > 0) {
    digest = hash_text(std::string_view(piece).substr(0, file.gcount()), digest);
  }
  return digest;
}

SyscallObserver::SyscallObserver(pid_t pid, LogFile log, CommandFiles& command_files)
    : pid_(pid), proc_(fs::path("/proc") / std::to_string(pid)), log_(std::move(log)),
      command_files_(command_files) {}

std::string SyscallObserver::read_memory(uint64_t address, size_t bytes) const {
  std::string text(bytes, '\0');
  const iovec local{text.data(), bytes};
  const iovec remote{reinterpret_cast<void*>(address), bytes}; // NOLINT(performance-no-int-to-ptr)
  text.resize(static_cast<size_t>(std::max(process_vm_readv(pid_, &local, 1, &remote, 1, 0), 0L)));
  return text;
}

std::vector<iovec> SyscallObserver::read_vectors(uint64_t address, uint64_t count) const {
  const std::string bytes =
      read_memory(address, std::min<uint64_t>(count, IOV_MAX) * sizeof(iovec));
  std::vector<iovec> vectors(bytes.size() / sizeof(iovec));
  std::copy_n(bytes.data(), vectors.size() * sizeof(iovec),
              reinterpret_cast<char*>(vectors.data()));
  return vectors;
}

fs::path SyscallObserver::target_of(int descriptor) const {
  std::error_code ignored;
  return fs::read_symlink(
      descriptor == AT_FDCWD ? proc_ / "cwd" : proc_ / "fd" / std::to_string(descriptor), ignored);
}

fs::path SyscallObserver::path_at(int folder, uint64_t address) const {
  const fs::path path = read_memory(address, PATH_MAX).c_str(); // NOLINT: up to its null
  return (path.is_absolute() || path.empty() ? path : target_of(folder) / path).lexically_normal();
}

void SyscallObserver::observe(const seccomp_notif& call) {
  const seccomp_data data = modern_form(call.data);
  const auto& word = data.args;
  const auto path = [&](size_t index) {
    return path_at(static_cast<int>(word[index]), word[index + 1]);
  };
  switch (data.nr) {
  case SYS_write:
  case SYS_pwrite64:
  case SYS_sendto:
    if (static_cast<int>(word[0]) == abi::settling_descriptor) {
      return settle_closed_files(call.pid);
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return note_output(call, {{reinterpret_cast<void*>(word[1]), word[2]}});
  case SYS_writev:
  case SYS_pwritev:
  case SYS_pwritev2:
    return note_output(call, read_vectors(word[1], word[2]));
  case SYS_sendmsg:
    // A message's pointer to its vectors, and their number, have the same layout as an iovec.
    for (const iovec& each : read_vectors(word[1] + offsetof(msghdr, msg_iov), 1)) {
      note_output(call, read_vectors(reinterpret_cast<uint64_t>(each.iov_base), each.iov_len));
    }
    return;
  case SYS_openat:
    return note_open(call, path(0), static_cast<int>(word[2]));
  case SYS_close:
    return note_close(call);
  case SYS_renameat:
  case SYS_renameat2:
    note_removal(call, path(0));
    [[fallthrough]];
  case SYS_linkat:
    return note_change(path(2));
  case SYS_symlinkat:
    return note_change(path(1));
  case SYS_mkdirat:
  case SYS_fchmodat:
    return note_change(path(0));
  case SYS_truncate:
    return note_change(path_at(AT_FDCWD, word[0]));
  case SYS_unlinkat:
    return note_removal(call, path(0));
  case SYS_exit_group:
    exit_code_ = static_cast<uint8_t>(word[0]);
    std::ranges::for_each(files_, [&](File& file) { settle(file, call.pid); });
    if (later_output_ != 0) {
      add_event(abi::EventKind::output, call.pid, abi::standard_output, 0, 0,
                fmt::format("\n[much more, with the digest {:x}]", later_output_));
    }
    return;
  default: // a read of something other than a pipe
    if (!std::exchange(has_read_input_, true)) {
      input_.digest = digest_of_file(proc_ / "fd/0");
      if (input_.digest != 0) {
        input_.beginning.resize(shown_input_bytes);
        input_.beginning.resize(std::ifstream(proc_ / "fd/0")
                                    .read(input_.beginning.data(), shown_input_bytes)
                                    .gcount());
      }
    }
  }
}

Descriptor SyscallObserver::open_input() const {
  std::error_code ignored;
  if (!fs::is_fifo(proc_ / "fd/0", ignored)) {
    return Descriptor();
  }
  // A read that must not wait is left to the process.
  std::ifstream facts(proc_ / "fdinfo/0");
  std::string word;
  while (facts >> word && word != "flags:") {
  }
  int flags = 0;
  facts >> std::oct >> flags;
  return Descriptor((flags & O_NONBLOCK) != 0
                        ? -1
                        : open((proc_ / "fd/0").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

long SyscallObserver::read_input(const Descriptor& input, const seccomp_notif& call) {
  const auto& word = call.data.args;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const iovec whole{reinterpret_cast<void*>(word[1]), word[2]};
  const std::vector<iovec> places =
      call.data.nr == SYS_read ? std::vector{whole} : read_vectors(word[1], word[2]);
  size_t room = 0;
  for (const iovec& each : places) {
    room += each.iov_len;
  }
  std::string bytes(std::min(room, piece_bytes), '\0');
  const ssize_t count = read(input.get(), bytes.data(), bytes.size());
  if (count <= 0) {
    return count == 0 ? 0 : -errno;
  }
  bytes.resize(static_cast<size_t>(count));
  input_.digest = add_bytes(input_.digest == 0 ? 1 : input_.digest, bytes);
  input_.beginning += bytes.substr(0, shown_input_bytes - input_.beginning.size());
  const iovec local{bytes.data(), bytes.size()};
  return process_vm_writev(pid_, &local, 1, places.data(), places.size(), 0) == count ? count
                                                                                      : -EFAULT;
}

void SyscallObserver::note_output(const seccomp_notif& call, const std::vector<iovec>& pieces) {
  const int descriptor = static_cast<int>(call.data.args[0]);
  const bool is_standard = descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO;
  if (!is_standard) {
    const fs::path target = target_of(descriptor);
    const uint64_t open_call = log_.head().open_call;
    if (const auto known = file_numbers_.find(target); known != file_numbers_.end()) {
      unsettled_.insert(known->second);
      return;
    }
    const bool is_scratch = open_call == scratch_call_ && target.string().ends_with("(deleted)");
    if (open_call == 0 || is_scratch || target.empty() ||
        target.string().starts_with("anon_inode:")) {
      return;
    }
  }
  for (const iovec& piece : pieces) {
    for (size_t done = 0; done < piece.iov_len; done += max_file_bytes) {
      const std::string bytes = read_memory(reinterpret_cast<uint64_t>(piece.iov_base) + done,
                                            std::min(piece.iov_len - done, max_file_bytes));
      const size_t logged = std::min(bytes.size(), max_logged_bytes - logged_bytes_);
      logged_bytes_ += logged;
      later_output_ = add_bytes(later_output_, std::string_view(bytes).substr(logged));
      if (logged > 0) {
        add_event(abi::EventKind::output, call.pid,
                  is_standard ? descriptor : abi::other_descriptors, 0, 0,
                  std::string_view(bytes).substr(0, logged));
      }
    }
  }
}

void SyscallObserver::note_open(const seccomp_notif& call, const fs::path& path, int flags) {
  if ((flags & O_TMPFILE) == O_TMPFILE) {
    scratch_call_ = log_.head().open_call;
  } else if ((flags & (O_ACCMODE | O_CREAT)) != O_RDONLY) {
    note_change(path);
  } else if (!is_kernels(path) && !file_numbers_.contains(path)) {
    note_read(call, path);
  }
}

void SyscallObserver::note_read(const seccomp_notif& call, const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || is_machine_code(path)) {
    return;
  }
  if (is_within(path, command_files_.checkout)) {
    open_reads_.insert(path);
    add_event(abi::EventKind::read, call.pid, 0, digest_of_file(path), 0,
              path.lexically_relative(command_files_.checkout).string());
  } else if (!is_within(path, "/usr")) { // what is installed is no secret
    command_files_.outside_files.insert(path);
  }
}

void SyscallObserver::note_close(const seccomp_notif& call) {
  log_.head().has_changed_files = !unsettled_.empty();
  if (open_reads_.empty()) {
    return;
  }
  if (const fs::path path = target_of(static_cast<int>(call.data.args[0]));
      open_reads_.erase(path) > 0) {
    add_event(abi::EventKind::closed, call.pid, 0, 0, 0,
              path.lexically_relative(command_files_.checkout).string());
  }
}

void SyscallObserver::note_change(const fs::path& path) {
  if (is_kernels(path) || is_coverage(path)) {
    return;
  }
  const auto [place, is_new] = file_numbers_.try_emplace(path, files_.size());
  if (std::error_code ignored; is_new) {
    files_.push_back({path, fs::exists(fs::symlink_status(path, ignored))});
  }
  unsettled_.insert(place->second);
  log_.head().has_changed_files = true;
}

void SyscallObserver::note_removal(const seccomp_notif& call, const fs::path& path) {
  // A test may clear up what the library has written to a file that the test had opened.
  if (const auto known = file_numbers_.find(path);
      known != file_numbers_.end() && log_.head().open_call == 0) {
    settle(files_[known->second], call.pid);
  }
  scratch_call_ = log_.head().open_call;
  note_change(path);
}

void SyscallObserver::settle_closed_files(uint32_t thread) {
  std::set<fs::path> open_files;
  std::error_code error;
  for (fs::directory_iterator entry(proc_ / "fd", error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    open_files.insert(fs::read_symlink(*entry, ignored));
  }
  std::erase_if(unsettled_, [&](size_t number) {
    const bool is_closed = !open_files.contains(files_[number].path);
    if (is_closed) {
      settle(files_[number], thread);
    }
    return is_closed;
  });
  log_.head().has_changed_files = false;
}

void SyscallObserver::settle(File& file, uint32_t thread) {
  struct stat facts{};
  const bool exists = lstat(file.path.c_str(), &facts) == 0;
  std::error_code ignored;
  const std::string target = fs::read_symlink(file.path, ignored);
  const uint64_t digest = mix_hash(
      S_ISREG(facts.st_mode) ? digest_of_file(file.path) : hash_text(target), facts.st_mode);
  if (!(std::exchange(file.existed, exists) || exists) ||
      std::exchange(file.digest, digest) == digest) {
    return;
  }
  std::string payload = is_within(file.path, command_files_.checkout)
                            ? file.path.lexically_relative(command_files_.checkout)
                            : file.path;
  const size_t path_bytes = payload.size();
  const auto size = static_cast<size_t>(facts.st_size);
  if (!S_ISREG(facts.st_mode)) {
    payload += target;
  } else if (size <= max_file_bytes && logged_bytes_ + size <= max_logged_bytes) {
    payload.resize(path_bytes + size);
    std::ifstream(file.path).read(payload.data() + path_bytes, facts.st_size);
    logged_bytes_ += size;
  } else {
    payload += fmt::format("[{} bytes, with the digest {:x}]", size, digest);
  }
  add_event(abi::EventKind::file, thread, facts.st_mode, 0, path_bytes, payload);
}

void SyscallObserver::add_event(abi::EventKind kind, uint32_t thread, uint32_t number,
                                uint64_t first, uint64_t second, std::string_view payload) {
  if (abi::Event* event = log_.add(payload)) {
    event->thread = thread;
    event->number = number;
    event->first = first;
    event->second = second;
    event->kind = kind;
  }
}

} // namespace tacit::compare
