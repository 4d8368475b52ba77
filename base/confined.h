// Runs a program that may well hang or run wild, in a sandbox that bubblewrap makes. Any number can
// run at once, from any threads.
//
// The program sees the real files at their usual paths, and cannot change them:
// - A *private* folder can be written as usual, but the writes go to an overlay in memory, which
//   only this run sees. So each run starts from the same files. The working folder, /tmp, /var/tmp,
//   /dev/shm and $TMPDIR are always private.
// - A *shared* folder is really written. It is for a log that tacit reads afterwards.
// - All else is read-only, and /run is empty.
// It has a network of its own with only a loopback device, and sees only its own processes. All of
// those are killed when the program ends, when its Confined is destroyed, and when tacit dies.
//
// A recording session works in the sandbox: a setting of the environment that names one of tacit's
// descriptors, as /proc/PID/fd/N, is changed to a path at which the program can open it.
#pragma once

#include "base/child.h"
#include "base/files.h"
#include "base/spawn.h"

#include <chrono>

namespace tacit::base {

struct Launch {
  std::string program;
  std::vector<std::string> command;
  std::vector<std::string> environment; ///< all of it
  std::string folder;
  std::chrono::milliseconds time{0};        ///< for one input; 0 leaves it without any limit
  uint64_t memory = 0;                      ///< in bytes; 0 for any amount
  std::vector<std::string> private_folders; ///< beside the usual ones, such as the checkout
  std::vector<std::string> shared_folders;
  bool is_unconfined = false; ///< --no-sandbox: it has its limits, but uses the real files
};

/// Throws an Error that names the cause and --no-sandbox, if this system cannot make a sandbox. A
/// launch would throw the same, so this only serves to refuse before a long build.
void require_sandbox();

/// A file in memory.
Descriptor make_buffer();
/// These leave its offset at the start.
void fill_buffer(const Descriptor& buffer, std::string_view bytes);
std::string empty_buffer(const Descriptor& buffer);

/// A launch's folders and namespaces. It takes some milliseconds to make one, so a caller with many
/// short runs may keep it for one after another, for as long as it is unchanged.
class Sandbox {
public:
  explicit Sandbox(const Launch& launch);
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  /// Whether no file in a private folder has been made, changed or removed.
  [[nodiscard]] bool is_unchanged() const { return count_free_inodes() == free_inodes_; }

private:
  friend class Confined;
  /// Returns false if a folder, such as another program's in /tmp, has gone since it was listed.
  bool try_to_start(const Launch& launch);
  [[nodiscard]] uint64_t count_free_inodes() const;

  pid_t pid_ = 0;
  Descriptor socket_;
  std::vector<Descriptor> layers_;
  uint64_t free_inodes_ = 0;
};

/// The standard streams that are not among these are /dev/null.
using Redirections = std::initializer_list<Redirection>;

/// A running program.
class Confined {
public:
  /// In a sandbox of its own. Throws an Error if it cannot be run.
  Confined(const Launch& launch, Redirections descriptors);
  /// In one that was made for the same folders, and in which nothing else runs.
  Confined(const Sandbox& sandbox, const Launch& launch, Redirections descriptors);
  ~Confined();
  Confined(const Confined&) = delete;
  Confined& operator=(const Confined&) = delete;

  /// Nothing if the time passes first, or if `other` can be read. A negative time has no end.
  std::optional<ExitStatus> wait(std::chrono::milliseconds time, int other = -1) const;

private:
  void start(const Launch& launch, Redirections descriptors) const;

  std::optional<Sandbox> own_sandbox_;
  int socket_;
  mutable std::optional<ExitStatus> status_;
};

struct Behaviour {
  std::optional<ExitStatus> status; ///< none if it hung
  std::string output;

  [[nodiscard]] bool ended_well() const { return status && status->signal == 0; }
  [[nodiscard]] std::string describe_ending() const { return status ? status->describe() : "hung"; }
  /// What a program wrote before it was killed is an accident of its buffers.
  bool operator==(const Behaviour& other) const {
    return describe_ending() == other.describe_ending() &&
           (!ended_well() || output == other.output);
  }
};

Behaviour run_confined(const Launch& launch, std::string_view input);
Behaviour run_confined(const Sandbox& sandbox, const Launch& launch, std::string_view input);

} // namespace tacit::base
