// The runtime's entry points. Each thread builds a record in its own buffer and copies it to its
// own ring, so the hot path takes no lock and allocates nothing. A thread's stream is complete in
// itself: it carries the schema of each function, sent when the thread first calls it.
#include "runtime/abi.h"
#include "runtime/heap.h"
#include "runtime/memory.h"
#include "runtime/process.h"
#include "runtime/ring_writer.h"
#include "runtime/sampler.h"
#include "runtime/shadow.h"
#include "runtime/system.h"

#include <pthread.h>

namespace tacit::runtime {
namespace {

using wire::Record;

constexpr uint32_t max_functions = 1U << 20U;
constexpr size_t max_steps = 4096;
constexpr size_t max_element_bytes = wire::max_record_bytes - (max_steps + 4) * max_step_bytes;
constexpr size_t max_schema_bytes = wire::max_record_bytes - 4 * wire::max_varint_bytes;

/// The kernel wipes this in a forked child, which therefore opens a stream of its own.
struct Thread {
  RingWriter ring;
  uint32_t run;
  uint32_t stream; ///< counts the streams that this thread has opened
  uint32_t functions_sent;
  struct Sent {
    uint32_t stream;
    uint32_t number;
  };
  Memory memory;
  std::array<uint8_t, wire::max_record_bytes> buffer;
  std::array<Sent, max_functions> sent; ///< by slot
};

struct Local {
  Thread* thread;
  abi::Call calls;
  /// Set within a probe, so that a signal handler which interrupts one is not recorded.
  bool busy;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Local local{};

wire::Session* session = nullptr;
pthread_key_t thread_key;
std::atomic<uint32_t> slots_used = 0;
std::atomic<uint32_t> threads_seen = 0;

class Busy {
public:
  Busy() { set(true); }
  ~Busy() { set(false); }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;

private:
  static void set(bool busy) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    local.busy = busy;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
};

void end_thread(void* /*value*/) {
  const Busy busy;
  local.thread->ring.close();
  system_call(SYS_munmap, local.thread, sizeof(Thread));
  local.thread = nullptr;
}

uint8_t* put_head(uint8_t* out, Record kind, uint32_t function = 0) {
  return wire::put_varint(out,
                          uint64_t{function} << wire::record_bits | static_cast<uint8_t>(kind));
}

uint8_t* put_tick(uint8_t* out) {
  return wire::put_varint(put_head(out, Record::tick),
                          session->clock.fetch_add(1, std::memory_order_relaxed));
}

void send(Thread& thread, const uint8_t* end) {
  thread.ring.write({thread.buffer.data(), end});
}

[[gnu::cold]] void open_stream() {
  if (local.thread == nullptr) {
    local.thread = map_memory<Thread>(sizeof(Thread));
    if (local.thread == nullptr) {
      session->lost_threads.fetch_add(1);
      return;
    }
    system_call(SYS_madvise, local.thread, sizeof(Thread), long{MADV_WIPEONFORK});
    pthread_setspecific(thread_key, local.thread);
    if (threads_seen.fetch_add(1) > 0) {
      concurrent = true;
    }
  }
  Thread& thread = *local.thread;
  const RingOwner owner = ring_owner();
  thread.ring.close();
  thread.run = owner.run;
  thread.stream += 1;
  thread.functions_sent = 0;
  if (thread.ring.open(*session, owner)) {
    uint8_t* out = wire::put_varint(put_head(thread.buffer.data(), Record::begin), local.calls);
    send(thread, put_tick(describe_run(out)));
  }
}

bool can_record() {
  return !local.busy && session->stopped.load(std::memory_order_relaxed) == 0;
}

Thread* recording_thread() {
  if (local.thread == nullptr || local.thread->run != current_run.load(std::memory_order_relaxed)) {
    open_stream();
  }
  return local.thread != nullptr && local.thread->ring.is_open() ? local.thread : nullptr;
}

const uint32_t* probe_starts(const abi::Function* function) {
  return reinterpret_cast<const uint32_t*>(function + 1);
}

const abi::Step* steps_of(const abi::Function* function) {
  return reinterpret_cast<const abi::Step*>(probe_starts(function) + function->probe_count + 1);
}

[[gnu::cold]] bool send_schema(Thread& thread, const abi::Function* function, abi::Slot& slot) {
  if (function->schema_bytes > max_schema_bytes || function->step_count > max_steps) {
    return false;
  }
  uint32_t unset = 0;
  if (slot.load() == 0 && slots_used.load() < max_functions / 2) {
    slot.compare_exchange_strong(unset, slots_used.fetch_add(1) + 1);
  }
  if (slot.load() == 0) {
    return false;
  }
  uint8_t* out = put_head(thread.buffer.data(), Record::function);
  out = wire::put_varint(out, function->schema_bytes);
  copy_bytes(out, reinterpret_cast<const uint8_t*>(steps_of(function) + function->step_count),
             function->schema_bytes);
  send(thread, out + function->schema_bytes);
  thread.sent[slot.load()] = {.stream = thread.stream, .number = thread.functions_sent++};
  return true;
}

/// Returns where the record's own fields go, or null if it cannot be recorded.
uint8_t* begin_record(Thread& thread, Record kind, const abi::Function* function, abi::Slot& slot) {
  if (thread.sent[slot.load(std::memory_order_relaxed)].stream != thread.stream &&
      !send_schema(thread, function, slot)) {
    return nullptr;
  }
  uint8_t* out = thread.buffer.data();
  if (concurrent.load(std::memory_order_relaxed)) {
    out = put_tick(out);
  }
  return put_head(out, kind, thread.sent[slot.load(std::memory_order_relaxed)].number);
}

[[gnu::always_inline]] inline void send_sample(Thread& thread, uint8_t* out,
                                               const abi::Function* function, uint32_t probe,
                                               const void* frame) {
  const uint32_t* starts = probe_starts(function);
  const std::span steps(steps_of(function) + starts[probe], starts[probe + 1] - starts[probe]);
  thread.memory.begin(address_of(__builtin_frame_address(0)));
  const SampleLimits limits{function->max_elements, thread.buffer.data() + max_element_bytes};
  send(thread, write_sample(steps, frame, thread.memory, out, limits));
}

TACIT_PROBE abi::Call enter(const abi::Function* function, abi::Slot* slot, const void* frame) {
  if (!can_record()) {
    return 0;
  }
  const Busy busy;
  Thread* thread = recording_thread();
  uint8_t* out =
      thread == nullptr ? nullptr : begin_record(*thread, Record::entry, function, *slot);
  if (out == nullptr) {
    return 0;
  }
  send_sample(*thread, out, function, abi::entry_probe, frame);
  return ++local.calls;
}

TACIT_PROBE void probe(const abi::Function* function, abi::Slot* slot, const abi::Position* frame) {
  if (!can_record()) {
    return;
  }
  const Busy busy;
  const auto [call, index, site] = *frame;
  const Record kind = index == abi::exit_probe     ? Record::exit
                      : index == abi::thrown_probe ? Record::thrown
                                                   : Record::inner;
  Thread* thread = recording_thread();
  uint8_t* out = thread == nullptr ? nullptr : begin_record(*thread, kind, function, *slot);
  if (out == nullptr) {
    return;
  }
  out = wire::put_varint(out, local.calls - call);
  if (kind != Record::thrown) {
    out = wire::put_varint(out, kind == Record::exit ? site : index);
  }
  send_sample(*thread, out, function, index, frame);
}

TACIT_PROBE void resume(abi::Call call) {
  // A signal handler may have jumped out of a probe, which then never cleared the flag.
  const Busy busy;
  if (Thread* thread = recording_thread()) {
    const uintptr_t frame = address_of(__builtin_frame_address(0));
    thread->memory.begin(frame);
    thread->memory.forget_dead_arrays(frame);
    send(*thread,
         wire::put_varint(put_head(thread->buffer.data(), Record::resume), local.calls - call));
  }
}

void mark_array(const void* begin, uint64_t bytes, Region region) {
  // A stack that the program allocated is a heap block, and stays one.
  if (address_of(begin) % abi::granule == 0 &&
      find_block(address_of(begin)).region != Region::heap) {
    mark_block(address_of(begin), bytes, region, 0);
  }
}

TACIT_PROBE void array_begins(void* begin, uint64_t bytes) {
  mark_array(begin, bytes, Region::array);
}

TACIT_PROBE void array_ends(void* begin, uint64_t bytes) {
  mark_array(begin, bytes, Region::unknown);
}

TACIT_PROBE void detach(const abi::Array* arrays, uint64_t count, const void* anchor) {
  forget_image(anchor);
  for (const abi::Array& array : std::span(arrays, count)) {
    mark_array(array.begin, array.bytes, Region::unknown);
  }
}

constexpr abi::Probes probes{
    .begin_run = begin_run,
    .enter = enter,
    .probe = probe,
    .resume = resume,
    .array_begins = array_begins,
    .array_ends = array_ends,
    .detach = detach,
};

// The dynamic loader runs constructors one at a time, so this needs no lock.
const abi::Probes* attach(std::span<const abi::Array> arrays, const void* anchor) {
  static constinit bool tried = false;
  if (!tried) {
    tried = true;
    session = join_session();
    if (session != nullptr && start_shadow() && pthread_key_create(&thread_key, end_thread) == 0) {
      start_tracking_heap();
    } else {
      session = nullptr;
    }
  }
  if (session == nullptr) {
    return nullptr;
  }
  trust_image(anchor);
  for (const abi::Array& array : arrays) {
    mark_array(array.begin, array.bytes, Region::array);
  }
  return &probes;
}

} // namespace
} // namespace tacit::runtime

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const tacit::abi::Probes*
__tacit_attach_v1(const tacit::abi::Array* arrays, uint64_t count, const void* anchor) {
  const int saved = errno;
  const tacit::abi::Probes* result = tacit::runtime::attach({arrays, count}, anchor);
  errno = saved;
  return result;
}
