// A probe holds one of its thread's lanes while it writes to that lane's stream. Nearly always that
// is the first. A signal handler that interrupts a probe finds it held, and takes the next.
#pragma once

#include "runtime/record/stream.h"

namespace tacit::runtime {

/// A word on the stack of a probe that is under way.
using Mark = volatile uint64_t;
inline constexpr uint64_t intact_mark = 0x6B72'616D'7469'6361;

inline uintptr_t place_of(const Mark* mark) {
  return reinterpret_cast<uintptr_t>(mark);
}

/// The kernel wipes this in a forked child, which therefore opens a stream of its own.
struct Lane {
  uintptr_t holder; ///< the address of its mark, or 0
  Lane* next;
  bool is_unwiped;
  abi::Types types; ///< of all the functions that were entered in it
  Stream stream;

  /// A handler may switch to another fiber between any two instructions, so both may find the lane
  /// free. The second then sees the sum of their marks. This is quicker than cmpxchg.
  bool take(const Mark* mark) {
    if (holder != 0) [[unlikely]] {
      return false;
    }
    add_at_once(holder, place_of(mark));
    if (holder != place_of(mark)) [[unlikely]] {
      release(mark);
      return false;
    }
    return true;
  }

  void release(const Mark* mark) { add_at_once(holder, -place_of(mark)); }
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Lane* first_lane = nullptr;

/// Call once, after joining the session.
void start_lanes();

/// For when the thread has no first lane yet, or that is held. Null if none can be had.
[[gnu::cold]] Lane* take_other_lane(const Mark* mark);

/// Holds a lane for as long as it lives.
class Lease {
public:
  /// The mark is the caller's, so that the lease can stay in a register.
  [[gnu::always_inline]] explicit Lease(Mark& mark) : mark_(&mark), lane_(first_lane) {
    mark = intact_mark;
    if (lane_ == nullptr || !lane_->take(&mark)) [[unlikely]] {
      lane_ = take_other_lane(&mark);
    }
  }
  [[gnu::always_inline]] ~Lease() {
    if (lane_ != nullptr) {
      lane_->release(mark_);
    }
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  /// Null if nothing can be recorded.
  [[nodiscard]] Lane* lane() const { return lane_; }
  /// The lane's stream for the current run, or null.
  [[nodiscard, gnu::always_inline]] Stream* stream() const {
    return lane_ != nullptr && lane_->stream.follow_run() ? &lane_->stream : nullptr;
  }

private:
  const Mark* mark_;
  Lane* lane_;
};

} // namespace tacit::runtime
