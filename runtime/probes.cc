// The runtime's entry points. Each thread builds its records in a ring of its own,
// so the hot path takes no lock and allocates nothing. A thread's stream is complete in
// itself: it carries the schema of each function, sent when the thread first calls it.
#include "abi/probes.h"
#include "abi/checks.h"
#include "runtime/enforce/checks.h"
#include "runtime/linking.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"
#include "runtime/record/catalogues.h"
#include "runtime/record/process.h"
#include "runtime/record/ring_writer.h"
#include "runtime/record/sampler.h"

#include <utility>

#include <pthread.h>

namespace tacit::runtime {
namespace {

using abi::Record;

constexpr uint32_t max_functions = 1U << 20U;
constexpr size_t max_steps = 4096;
constexpr size_t max_slots = size_t{1} << 21U;
constexpr size_t max_element_bytes = abi::max_record_bytes - (max_steps + 4) * max_step_bytes;
constexpr size_t max_schema_bytes = abi::max_record_bytes - 4 * base::max_varint_bytes;

/// The kernel wipes this in a forked child, which therefore opens a stream of its own.
struct Thread {
  RingWriter ring;
  uint32_t run;
  uint32_t stream; ///< counts the streams that this thread has opened
  uint32_t functions_sent;
  uint32_t slots_used;
  struct Sent {
    uint32_t stream;
    uint32_t number;
    uint32_t first_slot;
    uint32_t calls; ///< only counted when sampling
  };
  Memory memory;
  std::array<uint64_t, max_slots> slots;
  std::array<Sent, max_functions> sent; ///< by the function's number in the process
};

struct Local {
  Thread* thread;
  abi::Call calls;
  /// Set within a probe, so that a signal handler which interrupts one is not recorded.
  bool busy;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Local local{};

abi::Session* session = nullptr;
pthread_key_t thread_key;
std::atomic<uint32_t> functions_seen = 0;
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
  return base::put_varint(out, uint64_t{function} << abi::record_bits | static_cast<uint8_t>(kind));
}

uint8_t* put_tick(uint8_t* out) {
  return base::put_varint(put_head(out, Record::tick),
                          session->clock.fetch_add(1, std::memory_order_relaxed));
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
  thread.slots_used = 0;
  if (uint8_t* out = thread.ring.open(*session, owner) ? thread.ring.reserve() : nullptr) {
    out = base::put_varint(put_head(out, Record::begin), local.calls);
    thread.ring.commit(put_tick(describe_run(owner, out)));
  }
}

bool can_record() {
  return !local.busy && session != nullptr && session->stopped.load(std::memory_order_relaxed) == 0;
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

[[gnu::cold]] bool send_schema(Thread& thread, const abi::Function* function,
                               abi::FunctionNumber& number) {
  if (function->schema_bytes > max_schema_bytes || function->step_count > max_steps) {
    return false;
  }
  uint32_t unset = 0;
  if (number.load() == 0 && functions_seen.load() < max_functions / 2) {
    number.compare_exchange_strong(unset, functions_seen.fetch_add(1) + 1);
  }
  if (thread.slots_used + function->slot_count > max_slots) {
    open_stream();
  }
  uint8_t* out = number.load() != 0 && thread.ring.is_open() ? thread.ring.reserve() : nullptr;
  if (out == nullptr) {
    return false;
  }
  const auto* schema = reinterpret_cast<const uint8_t*>(steps_of(function) + function->step_count);
  thread.ring.commit(put_sized(put_head(out, Record::function), {schema, function->schema_bytes}));

  fill_bytes(&thread.slots[thread.slots_used], 0, function->slot_count * sizeof(uint64_t));
  thread.sent[number.load()] = {thread.stream, thread.functions_sent++, thread.slots_used, 0};
  thread.slots_used += function->slot_count;
  send_catalogues(*session, thread.ring);
  return true;
}

/// The choice looks random, so that it does not fall in step with the program, and is repeatable.
bool is_sampled_out(Thread::Sent& sent) {
  constexpr uint64_t golden = 0x9E37'79B9'7F4A'7C15;
  const uint64_t mixed = ++sent.calls * golden;
  return sent.calls > abi::unsampled_calls &&
         ((mixed ^ mixed >> 32U) * golden >> 32U) % session->sampling != 0;
}

/// Writes one record, whose own fields `put_fields` adds. Returns whether it did.
template <typename PutFields>
[[gnu::always_inline]] inline bool record(Record kind, const abi::Function* function,
                                          abi::FunctionNumber& number, uint32_t probe,
                                          const void* frame, PutFields put_fields) {
  if (!can_record()) {
    return false;
  }
  const Busy busy;
  Thread* thread = recording_thread();
  if (thread == nullptr ||
      (thread->sent[number.load(std::memory_order_relaxed)].stream != thread->stream &&
       !send_schema(*thread, function, number))) {
    return false;
  }
  Thread::Sent& sent = thread->sent[number.load(std::memory_order_relaxed)];
  const bool is_left_out = kind == Record::entry && session->sampling > 1 && is_sampled_out(sent);
  uint8_t* out = is_left_out ? nullptr : thread->ring.reserve();
  if (out == nullptr) {
    return false;
  }
  const SampleContext context{&thread->slots[sent.first_slot],
                              thread->memory,
                              {function->max_elements, out + max_element_bytes}};
  if (concurrent.load(std::memory_order_relaxed)) {
    out = put_tick(out);
  }
  out = put_fields(put_head(out, kind, sent.number));

  const uint32_t* starts = probe_starts(function);
  const std::span steps(steps_of(function) + starts[probe], starts[probe + 1] - starts[probe]);
  thread->memory.begin(address_of(__builtin_frame_address(0)));
  thread->ring.commit(write_sample(steps, frame, out, context));
  return true;
}

TACIT_PROBE abi::Call enter(const abi::Function* function, abi::FunctionNumber* number,
                            const void* frame) {
  // The call is counted while the thread is still busy, so that no signal handler comes between.
  abi::Call call = 0;
  record(Record::entry, function, *number, abi::entry_probe, frame, [&](uint8_t* out) {
    call = ++local.calls;
    return out;
  });
  return call;
}

TACIT_PROBE void probe(const abi::Function* function, abi::FunctionNumber* number,
                       const abi::Position* frame) {
  const Record kind = frame->probe == abi::exit_probe     ? Record::exit
                      : frame->probe == abi::thrown_probe ? Record::thrown
                                                          : Record::inner;
  record(kind, function, *number, frame->probe, frame, [&](uint8_t* out) {
    out = base::put_varint(out, local.calls - frame->call);
    return kind == Record::thrown
               ? out
               : base::put_varint(out, kind == Record::exit ? frame->site : frame->probe);
  });
}

TACIT_PROBE void resume(abi::Call call) {
  // A signal handler may have jumped out of a probe, which then never cleared the flag. The slots
  // then hold values that were never sent, so the stream cannot go on.
  const bool was_interrupted = local.busy;
  const Busy busy;
  if (was_interrupted) {
    open_stream();
  }
  Thread* thread = recording_thread();
  if (uint8_t* out = thread == nullptr ? nullptr : thread->ring.reserve()) {
    const uintptr_t frame = address_of(__builtin_frame_address(0));
    thread->memory.begin(frame);
    thread->memory.forget_dead_arrays(frame);
    thread->ring.commit(base::put_varint(put_head(out, Record::resume), local.calls - call));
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

TACIT_PROBE void detach(const abi::Module* module) {
  forget_image(module->anchor);
  remove_catalogue(module->catalogue);
  for (const abi::Array& array : std::span(module->arrays, module->array_count)) {
    mark_array(array.begin, array.bytes, Region::unknown);
  }
}

constexpr abi::Probes probes{
    .begin_run = begin_run,
    .check_run = check_run,
    .enter = enter,
    .probe = probe,
    .resume = resume,
    .array_begins = array_begins,
    .array_ends = array_ends,
    .detach = detach,
};

// The dynamic loader runs constructors one at a time, so this needs no lock.
const abi::Probes* attach(const abi::Module& module, bool has_checks) {
  if (const Attach other = has_checks ? nullptr : attach_of_executable()) {
    return other(&module);
  }
  static constinit bool tried = false;
  static constinit bool watches_memory = false;
  const int saved = errno;
  if (!std::exchange(tried, true)) {
    session = join_session();
    session =
        session != nullptr && pthread_key_create(&thread_key, end_thread) == 0 ? session : nullptr;
  }
  if (!watches_memory && (session != nullptr || has_checks) && start_shadow()) {
    watches_memory = true;
    start_tracking_heap();
  }
  if (watches_memory) {
    track_heap_in_new_libraries();
    trust_image(module.anchor);
    add_catalogue(module.catalogue);
    for (const abi::Array& array : std::span(module.arrays, module.array_count)) {
      mark_array(array.begin, array.bytes, Region::array);
    }
    if (has_checks) {
      start_checks();
    }
  } else if (session != nullptr) {
    session->lost_processes = 1;
  }
  errno = saved;
  return watches_memory ? &probes : nullptr;
}

} // namespace
} // namespace tacit::runtime

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const tacit::abi::Probes*
__tacit_attach_v1(const tacit::abi::Module* module) {
  return tacit::runtime::attach(*module, false);
}

const tacit::abi::Probes* __tacit_enforce_v1(const tacit::abi::Module* module) {
  return tacit::runtime::attach(*module, true);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
