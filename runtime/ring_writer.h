// The writing end of one shared-memory ring.
#pragma once

#include "trace/wire.h"

#include <span>

namespace tacit::runtime {

struct RingOwner {
  uint32_t run;
  uint32_t image;
  int32_t root_pid;
};

/// All zeros is its initial state, with no ring.
class RingWriter {
public:
  /// Fails if every ring stays taken.
  bool open(wire::Session& session, RingOwner owner);
  void close();
  [[nodiscard]] bool is_open() const { return ring_ != nullptr; }
  /// Waits while the ring is full. The record is dropped only if recording has stopped.
  void write(std::span<const uint8_t> record);

private:
  bool claim(RingOwner owner);
  bool wait_for_space(size_t bytes);
  void ring_doorbell();

  wire::Session* session_;
  wire::Ring* ring_;
  uint8_t* data_;
  uint64_t head_;
  uint64_t space_ends_; ///< up to here the ring was free when last looked at
};

} // namespace tacit::runtime
