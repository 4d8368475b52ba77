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
  /// The event has only its size and its payload. It counts once it has a kind. Null if there is no
  /// room.
  [[nodiscard]] abi::Event* add(std::string_view payload) const;
  /// In order, up to one that the process did not live to finish.
  void for_each_event(const std::function<void(const abi::Event&)>& visit) const;
  /// The same, once nothing more is added. A short one is copied, since mappings are scarce.
  [[nodiscard]] LogFile finished() const;
  /// Until they are read again, its pages do not count as tacit's memory.
  void set_aside() const;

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
