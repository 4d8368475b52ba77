// The records that one thread writes for one run. A stream is complete in itself: it carries the
// schema of each function, sent when the function is first called.
#pragma once

#include "abi/probes.h"
#include "runtime/memory/memory.h"
#include "runtime/record/nesting.h"
#include "runtime/record/process.h"
#include "runtime/record/ring_writer.h"

namespace tacit::runtime {

/// All zeros is its initial state, in which it is open for no run.
class Stream {
public:
  /// What the stream knows of a function.
  struct Sent {
    const abi::Function* function; ///< the description that it is recorded by
    uint32_t generation;
    uint32_t number;
    uint32_t first_slot;
    uint32_t calls; ///< only counted when sampling
  };

  [[nodiscard]] bool is_in_current_run() const {
    return run_ == current_run.load(std::memory_order_relaxed);
  }
  /// Moves on to the current run, if that is another. Returns whether it can be written to.
  bool follow_run() {
    if (!is_in_current_run()) {
      open();
    }
    return ring_.is_open();
  }
  void close() { ring_.close(); }
  /// Forgets every function, and whatever a probe left half written.
  void restart();

  /// Sends the function's schema if it is new here. Null if it cannot be recorded.
  Sent* introduce(const abi::Function* function, abi::FunctionNumber& number) {
    Sent& sent = sent_[number.load(std::memory_order_relaxed)];
    return sent.generation == generation_ ? &sent : send_schema(function, number);
  }

  /// Whether sampling skips this call. The choice looks random, so that it does not fall in step
  /// with the program, and is repeatable.
  bool leaves_out(Sent& sent) const {
    if (reciprocal_ == 0 || ++sent.calls <= abi::unsampled_calls) {
      return false;
    }
    constexpr uint64_t golden = 0x9E37'79B9'7F4A'7C15;
    const uint64_t mixed = sent.calls * golden;
    // The product is below the reciprocal just for multiples of the sampling rate.
    return ((mixed ^ mixed >> 32U) * golden >> 32U) * reciprocal_ >= reciprocal_;
  }

  [[nodiscard]] abi::Call latest_call() const { return latest_call_; }
  abi::Call count_call() {
    nesting_.enter(++latest_call_);
    return latest_call_;
  }
  /// Tells the reader that control is in `call`, unless it knows.
  void return_to(abi::Call call) {
    if (!nesting_.is_on_top(call)) {
      send_resume(call);
    }
  }
  /// How a record names the call, wherever it began. Ask before reserving the record.
  uint64_t distance_to(abi::Call call) {
    if (abi::stream_of(call) != abi::stream_of(latest_call_)) {
      want_entry(call);
    }
    return latest_call_ - call;
  }

  template <typename... Fields>
  [[gnu::cold]] void send_notice(abi::Notice notice, Fields... fields) {
    if (uint8_t* out = ring_.is_open() ? ring_.reserve() : nullptr) {
      out = abi::put_notice(out, notice);
      ((out = base::put_varint(out, static_cast<uint64_t>(fields))), ...);
      ring_.commit(out);
    }
  }

  /// Threads that all count every record on one clock hold each other up. So a busy stream only
  /// reads it, and ticks now and then, or when it has fallen behind.
  uint8_t* keep_time(uint8_t* out) {
    constexpr uint64_t exact_records = 1U << 14U;
    constexpr uint64_t interval = 256;
    constexpr uint64_t most_behind = 64;
    ++timed_records_;
    const bool is_due = timed_records_ < exact_records || timed_records_ % interval == 0 ||
                        session->clock.load(std::memory_order_relaxed) > last_tick_ + most_behind;
    return is_due ? put_tick(out) : out;
  }

  RingWriter& ring() { return ring_; }
  Nesting& nesting() { return nesting_; }
  Memory& memory() { return memory_; }
  uint64_t* slots_of(const Sent& sent) { return &slots_[sent.first_slot]; }

private:
  static constexpr uint32_t max_functions = 1U << 19U;
  static constexpr size_t max_slots = size_t{1} << 20U;

  uint8_t* put_tick(uint8_t* out) {
    last_tick_ = session->clock.fetch_add(1, std::memory_order_relaxed);
    return base::put_varint(abi::put_head(out, abi::Record::tick), last_tick_);
  }

  [[gnu::cold]] void open();
  [[gnu::cold]] Sent* send_schema(const abi::Function* function, abi::FunctionNumber& number);
  [[gnu::cold]] void want_entry(abi::Call call);
  [[gnu::cold]] void send_resume(abi::Call call);
  void forget_functions();

  RingWriter ring_;
  uint32_t run_;
  uint32_t generation_; ///< changes whenever the functions are forgotten
  uint32_t functions_sent_;
  uint32_t slots_used_;
  abi::Call latest_call_;
  uint64_t timed_records_;
  uint64_t last_tick_;
  uint64_t reciprocal_; ///< 2^64 over the sampling rate, rounded up; 0 if every call is recorded
  std::array<abi::Call, 16> wanted_; ///< lately, so that a loop's probes ask only once
  Nesting nesting_;
  Memory memory_;
  std::array<uint64_t, max_slots> slots_;
  std::array<Sent, max_functions> sent_; ///< by the function's number in the process
};

} // namespace tacit::runtime
