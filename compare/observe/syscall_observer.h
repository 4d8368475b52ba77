// Observes one process through its system calls, and logs its output, the files that it changes and
// reads, and its standard input.
#pragma once

#include "compare/observe/log_file.h"

#include <map>
#include <optional>
#include <set>

#include <linux/seccomp.h>
#include <sys/uio.h>

namespace tacit::compare {

/// The state that all processes of one command share.
struct CommandFiles {
  std::filesystem::path checkout;
  std::set<std::filesystem::path> outside_files; ///< those that were read
};

struct StandardInput {
  uint64_t digest = 0;   ///< 0 if none was read
  std::string beginning; ///< its first bytes, which help a person to tell runs apart
};

class SyscallObserver {
public:
  SyscallObserver(pid_t pid, LogFile log, CommandFiles& command_files);

  /// Looks at a system call that the kernel is about to make.
  void observe(const seccomp_notif& call);
  /// The process's standard input, if that is a pipe. tacit then has to read it on its behalf.
  [[nodiscard]] base::Descriptor open_input() const;
  /// Performs a read or a readv on the process's behalf, and returns its result.
  long read_input(const base::Descriptor& input, const seccomp_notif& call);

  [[nodiscard]] const LogFile& log() const { return log_; }
  [[nodiscard]] const StandardInput& input() const { return input_; }
  [[nodiscard]] std::optional<int> exit_code() const { return exit_code_; }

private:
  struct File {
    std::filesystem::path path;
    bool existed = false; ///< when it was last seen
    uint64_t digest = 0;  ///< of what was last logged
  };

  [[nodiscard]] std::string read_memory(uint64_t address, size_t bytes) const;
  [[nodiscard]] std::vector<iovec> read_vectors(uint64_t address, uint64_t count) const;
  [[nodiscard]] std::filesystem::path path_at(int folder, uint64_t address) const;
  [[nodiscard]] std::filesystem::path target_of(int descriptor) const;
  void note_output(const seccomp_notif& call, const std::vector<iovec>& pieces);
  void note_open(const seccomp_notif& call, const std::filesystem::path& path, int flags);
  void note_change(const std::filesystem::path& path);
  void note_removal(const seccomp_notif& call, const std::filesystem::path& path);
  void note_read(const seccomp_notif& call, const std::filesystem::path& path);
  void note_close(const seccomp_notif& call);
  void settle_closed_files(uint32_t thread);
  void settle(File& file, uint32_t thread);
  void add_event(abi::EventKind kind, uint32_t thread, uint32_t number, uint64_t first,
                 uint64_t second, std::string_view payload);

  pid_t pid_;
  std::filesystem::path proc_;
  LogFile log_;
  CommandFiles& command_files_;
  std::map<std::filesystem::path, size_t> file_numbers_;
  std::vector<File> files_; ///< in the order that they were first changed
  std::set<size_t> unsettled_;
  std::set<std::filesystem::path> open_reads_; ///< of the checkout
  uint64_t scratch_call_ = 0;                  ///< the last call that made a file without a name
  size_t logged_bytes_ = 0;
  uint64_t later_output_ = 0; ///< a digest of the output beyond the log's limit
  StandardInput input_;
  bool has_read_input_ = false;
  std::optional<int> exit_code_;
};

/// A digest of a file of any size, or 0 if it is not a regular file.
uint64_t digest_of_file(const std::filesystem::path& path);

} // namespace tacit::compare
