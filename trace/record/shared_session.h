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

private:
  void* map_file();
  void* map_segment();

  base::Descriptor file_;
  std::string name_;
  abi::Session* session_ = nullptr;
};

} // namespace tacit::trace
