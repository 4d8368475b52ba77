// tacit's side of a process's log. See abi/observation_log.h.
#pragma once

#include "abi/observation_log.h"
#include "base/files.h"

#include <algorithm>
#include <memory>
#include <span>

namespace tacit::compare {

class LogFile {
public:
  /// Gives the file its size, and maps it.
  explicit LogFile(const base::Descriptor& file);

  [[nodiscard]] abi::Log& head() const { return *log_; }
  /// Appends an event with only its size and payload set. It becomes valid once it gets a kind.
  /// Null if there is no room.
  [[nodiscard]] abi::Event* add(std::string_view payload) const;
  /// Visits the events in order, and stops at one that the process died while writing.
  void for_each_event(const std::function<void(const abi::Event&)>& visit) const;
  /// The log, once nothing more will be added. A short one is copied to the heap, since a process
  /// can have only so many mappings.
  [[nodiscard]] LogFile finished() const;
  /// Lets the kernel reclaim the log's pages until they are read again.
  void release_pages() const;

private:
  std::shared_ptr<abi::Log> log_;
  bool is_mapped_ = true;
};

template <typename Item = char>
std::span<const Item> payload_of(const abi::Event& event) {
  return {reinterpret_cast<const Item*>(&event + 1), event.bytes / sizeof(Item)};
}

inline std::string_view text_of(const abi::Event& event) {
  return {payload_of(event).data(), event.bytes};
}

} // namespace tacit::compare
