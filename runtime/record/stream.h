// The records that one thread writes for one run. A stream is complete in itself: it carries the
// schema of each function, sent when the function is first called.
#pragma once

#include "abi/probes.h"
#include "runtime/memory/memory.h"
#include "runtime/record/call_counts.h"
#include "runtime/record/nesting.h"
#include "runtime/record/open_calls.h"
#include "runtime/record/process.h"
#include "runtime/record/ring_writer.h"

#include <utility>

namespace tacit::runtime {

/// What a stream knows of a function.
struct SentFunction {
  const abi::Function* function; ///< the description that it is recorded by
  const abi::CallShape* shape;   ///< null unless its rows are plain
  uint32_t generation;
  uint32_t hot_generation; ///< the same once its calls are held, and otherwise 0
  uint32_t number;
  uint32_t first_slot;
  uint32_t calls; ///< only counted when sampling, or up to CallShape::calls_in_full
  uint16_t sites; ///< a bit for each of the first return sites that the reader has had
  bool is_bare;   ///< as its shape says
};

/// All zeros is its initial state, in which it is open for no run.
class Stream {
public:
  using Sent = SentFunction;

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

  /// If its calls are held by now.
  [[nodiscard]] const Sent* find_hot(const abi::FunctionNumber& number) const {
    const Sent& sent = sent_[number.load(std::memory_order_relaxed)];
    return sent.hot_generation == generation_ && is_in_current_run() ? &sent : nullptr;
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

  /// Numbers a call. Before its entry goes what the reader needs to give it the same number.
  uint8_t* count_call(uint8_t* out) {
    out = put_gap(out);
    latest_written_ = ++latest_call_;
    nesting_.enter(latest_call_);
    return out;
  }
  abi::Call count_held_call() { return ++latest_call_; }

  /// The calls that are held are always the innermost.
  [[nodiscard]] uint32_t held_bytes() const {
    return ring_.ring().held_bytes.load(std::memory_order_relaxed);
  }
  [[nodiscard]] abi::PlainCall& held_at(uint32_t place) const {
    return reinterpret_cast<abi::PlainCall&>(ring_.backlog().held[place]);
  }
  void hold_up_to(uint32_t bytes) {
    ring_.ring().held_bytes.store(bytes, std::memory_order_release);
  }
  void send_held() {
    if (held_bytes() != 0) {
      send_each_held();
    }
  }

  /// Room for a record that comes within the open calls: see RingWriter::reserve.
  uint8_t* reserve() {
    send_held();
    return ring_.reserve();
  }

  /// Tells the reader of the calls that were held or left out since the last record.
  void send_gap() {
    if (latest_call_ != latest_written_) {
      if (uint8_t* out = reserve()) {
        ring_.commit(put_gap(out));
      }
    }
  }

  /// Control is in `call`. The reader is told, unless it knows.
  void return_to(abi::Call call) {
    if (!open_calls_.is_on_top(call) &&
        !(nesting_.is_on_top(call) && open_calls_.top() == nullptr)) {
      resume(call);
    }
  }
  /// How a record names the call, wherever it began. Ask before reserving the record.
  uint64_t distance_to(abi::Call call) {
    send_held();
    if (abi::stream_of(call) != abi::stream_of(latest_call_)) {
      want_entry(call);
    }
    return latest_written_ - call;
  }

  template <typename... Fields>
  [[gnu::cold]] void send_notice(abi::Notice notice, Fields... fields) {
    if (uint8_t* out = ring_.is_open() ? reserve() : nullptr) {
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

  /// Adds to the backlog, which must have room: see `send_uses`.
  void add_use(const abi::Use& use) {
    std::atomic<uint32_t>& count = ring_.ring().use_count;
    const uint32_t index = count.load(std::memory_order_relaxed);
    ring_.backlog().uses[index] = use;
    count.store(index + 1, std::memory_order_release);
  }
  [[nodiscard]] uint32_t use_count() const {
    return ring_.ring().use_count.load(std::memory_order_relaxed);
  }
  void send_uses();

  OpenCalls& open_calls() { return open_calls_; }
  CallCounts& counts() { return counts_; }
  RingWriter& ring() { return ring_; }
  Nesting& nesting() { return nesting_; }
  Memory& memory() { return memory_; }
  uint64_t* slots_of(const Sent& sent) { return &slots_[sent.first_slot]; }

private:
  static constexpr uint32_t max_functions = 1U << 19U;
  static constexpr size_t max_slots = size_t{1} << 20U;

  uint8_t* put_gap(uint8_t* out) {
    const uint64_t calls = latest_call_ - std::exchange(latest_written_, latest_call_);
    return calls == 0 ? out : base::put_varint(abi::put_notice(out, abi::Notice::gap), calls);
  }

  uint8_t* put_tick(uint8_t* out) {
    last_tick_ = session->clock.fetch_add(1, std::memory_order_relaxed);
    return base::put_varint(abi::put_head(out, abi::Record::tick), last_tick_);
  }

  [[gnu::cold]] void open();
  [[gnu::cold]] Sent* send_schema(const abi::Function* function, abi::FunctionNumber& number);
  [[gnu::cold]] void want_entry(abi::Call call);
  [[gnu::cold]] void resume(abi::Call call);
  void send_each_held();
  void forget_functions();

  RingWriter ring_;
  uint32_t run_;
  uint32_t generation_; ///< changes whenever the functions are forgotten
  uint32_t functions_sent_;
  uint32_t slots_used_;
  abi::Call latest_call_;
  abi::Call latest_written_; ///< the latest that the reader knows of
  uint64_t timed_records_;
  uint64_t last_tick_;
  uint64_t reciprocal_; ///< 2^64 over the sampling rate, rounded up; 0 if every call is recorded
  std::array<abi::Call, 16> wanted_; ///< lately, so that a loop's probes ask only once
  Nesting nesting_;
  OpenCalls open_calls_;
  CallCounts counts_;
  Memory memory_;
  std::array<uint64_t, max_slots> slots_;
  std::array<Sent, max_functions> sent_; ///< by the function's number in the process
};

} // namespace tacit::runtime
