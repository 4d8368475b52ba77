// The memory that tacit shares with the programs that it records.
#pragma once

#include "abi/wire.h"
#include "base/files.h"

namespace tacit::trace {

/// It has no name in any folder, so nothing is left behind if tacit is killed.
class SharedSession {
public:
  SharedSession();
  /// Releases any program that is waiting.
  ~SharedSession();
  SharedSession(const SharedSession&) = delete;
  SharedSession& operator=(const SharedSession&) = delete;

  abi::Session& get() { return *session_; }
  /// The value of abi::session_variable.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool knows_its_users() const { return name_.starts_with('/'); }
  /// Whether a recorded process still has the memory mapped. False where that cannot be known.
  [[nodiscard]] bool is_in_use() const;
  /// The same for the processes of one image, and their forks.
  [[nodiscard]] bool is_in_use_by(uint32_t image) const;
  /// How many programs have opened the memory and not joined, as those of another abi::version do.
  /// Call it often: the kernel merges unread events, so opens at the very same moment count as one.
  uint32_t count_outsiders();

private:
  void* map_file();
  void* map_segment();

  base::Descriptor file_;
  base::Descriptor watch_; ///< inotify, on `file_`
  uint32_t members_ = 0;
  uint32_t outsiders_ = 0;
  std::string name_;
  abi::Session* session_ = nullptr;
};

} // namespace tacit::trace
