// The memory that tacit shares with the programs that it records.
#pragma once

#include "trace/files.h"
#include "trace/wire.h"

namespace tacit {

/// It has no name in any folder, so nothing is left behind if tacit is killed.
class SharedSession {
public:
  SharedSession();
  /// Releases any program that is waiting.
  ~SharedSession();
  SharedSession(const SharedSession&) = delete;
  SharedSession& operator=(const SharedSession&) = delete;

  wire::Session& get() { return *session_; }
  /// The value of wire::session_variable.
  [[nodiscard]] const std::string& name() const { return name_; }

private:
  void* map_file();
  void* map_segment();

  Descriptor file_;
  std::string name_;
  wire::Session* session_ = nullptr;
};

} // namespace tacit
