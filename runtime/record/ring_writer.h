// The writing end of one shared-memory ring.
#pragma once

#include "abi/wire.h"

#include <span>

namespace tacit::runtime {

struct RingOwner {
  uint32_t run;
  uint32_t image;
  int32_t root_pid;
  int32_t parent_pid;
  std::span<const uint8_t> name; ///< of the run
};

/// Writes the size as a varint, and then the bytes. Returns their end.
uint8_t* put_sized(uint8_t* out, std::span<const uint8_t> bytes);

/// All zeros is its initial state, with no ring.
class RingWriter {
public:
  /// Fails if every ring stays taken.
  bool open(abi::Session& session, const RingOwner& owner);
  void close();
  /// Waits for tacit's verdict on the owner's run. Fails if recording stops first.
  bool ask(std::span<char, abi::max_verdict_bytes> verdict);
  /// Waits until tacit has taken the abi::OutsideHead that was written at `reserve()`.
  void tell();
  [[nodiscard]] bool is_open() const { return ring_ != nullptr; }
  /// Goes back to the last whole record, from wherever a writer was cut short.
  void rewind();
  /// Asks tacit for the entry of a call that may have begun in another run.
  void want(uint64_t call);
  /// Shows tacit a function's description, if it fits a record, and waits until that has chosen.
  void offer(std::span<const uint8_t> description);
  /// Counts a probe that could not be recorded. Safe while a record is being written.
  void count_dropped();
  /// Writes a `function` record, in as many pieces as it takes. Fails if recording has stopped.
  bool send_description(uint32_t number, std::span<const uint8_t> bytes);

  /// Room for one record of any size. Waits while the ring is full, and is null only if recording
  /// has stopped.
  uint8_t* reserve() {
    return head_ + abi::max_record_bytes <= space_ends_ || wait_for_space() ? next_ : nullptr;
  }

  /// Publishes what was written there, up to `end`.
  void commit(uint8_t* end) {
    head_ += static_cast<size_t>(end - next_);
    next_ = end;
    if (head_ >= next_wake_) {
      wrap_and_wake(end);
    } else {
      ring_->head.store(head_, std::memory_order_release);
    }
  }

  [[nodiscard]] abi::Ring& ring() const { return *ring_; }
  [[nodiscard]] abi::Backlog& backlog() const { return data_->backlog; }

private:
  bool claim(const RingOwner& owner);
  [[gnu::cold]] bool wait_for_space();
  [[gnu::cold]] void wrap_and_wake(const uint8_t* end);
  void ring_doorbell();
  /// Waits until tacit has made `is_done` true. Fails if recording stops first.
  template <typename Test>
  bool await(Test is_done);

  abi::Session* session_;
  abi::Ring* ring_;
  abi::RingData* data_;
  uint8_t* next_; ///< where `head_` is in the data
  uint64_t head_;
  uint64_t next_wake_;
  uint64_t space_ends_; ///< up to here the ring was free when last looked at
};

} // namespace tacit::runtime
