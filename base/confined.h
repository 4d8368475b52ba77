// Runs a program that may well hang or run wild. Any number can run at once.
#pragma once

#include "base/child.h"
#include "base/files.h"

#include <chrono>

namespace tacit::base {

struct Launch {
  std::string program;
  std::vector<std::string> command;
  std::vector<std::string> environment; ///< all of it
  std::string folder;
  std::chrono::milliseconds time{0}; ///< for one input; 0 leaves it without any limit
  uint64_t memory = 0;               ///< in bytes; 0 for any amount
};

std::vector<std::string> own_environment();

/// A file in memory.
Descriptor make_buffer();
/// These leave its offset at the start.
void fill_buffer(const Descriptor& buffer, std::string_view bytes);
std::string empty_buffer(const Descriptor& buffer);

/// It has a process group of its own, which is killed in the end.
class Confined {
public:
  /// Each pair is a descriptor, and the number that it gets. Other standard streams are /dev/null.
  Confined(const Launch& launch, std::initializer_list<std::pair<int, int>> descriptors);
  ~Confined();
  Confined(const Confined&) = delete;
  Confined& operator=(const Confined&) = delete;

  /// Nothing if the time passes first, or if `other` can be read.
  std::optional<ExitStatus> wait(std::chrono::milliseconds time, int other = -1) const;

private:
  pid_t pid_ = 0;
  Descriptor process_;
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

/// A private folder for temporary files, which is removed with all that is in it.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace tacit::base
