// What compiled-in checks call. They read memory as a recording probe does, so that they agree with
// `tacit check` on what is missing.
#include "runtime/enforce/checks.h"

#include "abi/checks.h"
#include "runtime/memory/sequences.h"

#include <pthread.h>

namespace tacit::runtime {
namespace {

constexpr size_t arena_bytes = size_t{256} << 20U;
constexpr size_t max_objects = size_t{1} << 20U;
constexpr unsigned objects_shift = 32;
constexpr size_t alignment = alignof(long double);

struct Object {
  uint64_t type;
  uint64_t address;
};

struct Thread {
  uint32_t used; ///< of the arena
  uint32_t object_count;
  Memory memory;
  std::array<Object, max_objects> objects;
  alignas(alignment) std::array<uint8_t, arena_bytes> arena;

  /// Null if the arena is full.
  uint8_t* take(size_t bytes) {
    bytes = (bytes + alignment - 1) / alignment * alignment;
    if (bytes > arena.size() - used) {
      return nullptr;
    }
    used += static_cast<uint32_t>(bytes);
    // A signal handler's checks use what lies beyond.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return &arena[used - bytes];
  }
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Thread* own = nullptr;
pthread_key_t thread_key;
std::atomic<bool> started = false;

constexpr int64_t no_element = 0;
constexpr abi::Sequence missing{.values = &no_element};

void end_thread(void* thread) {
  own = nullptr;
  system_call(SYS_munmap, thread, sizeof(Thread));
}

[[gnu::cold, gnu::noinline]] Thread* begin_thread() {
  own = started ? map_memory<Thread>(sizeof(Thread)) : nullptr;
  if (own != nullptr) {
    pthread_setspecific(thread_key, own);
  }
  return own;
}

Thread* this_thread() {
  return own != nullptr ? own : begin_thread();
}

[[gnu::always_inline]] inline Memory& memory_of(Thread& thread) {
  thread.memory.go_on(address_of(__builtin_frame_address(0)));
  return thread.memory;
}

uint64_t take_varint(const uint8_t*& in) {
  uint64_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    value |= uint64_t{*in & 0x7FU} << shift;
    if (*in++ < 0x80) {
      return value;
    }
  }
}

} // namespace

void start_checks() {
  if (!started && pthread_key_create(&thread_key, end_thread) == 0) {
    started = true;
  }
}

} // namespace tacit::runtime

using namespace tacit;          // NOLINT(google-build-using-namespace): for the C functions below
using namespace tacit::runtime; // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

const uint8_t* __tacit_view(uint64_t address, uint64_t bytes) {
  Thread* thread = this_thread();
  return thread == nullptr ? nullptr : memory_of(*thread).view(address, bytes);
}

const uint8_t* __tacit_element(const abi::Step* step, const uint8_t* at, const uint8_t* other) {
  Thread* thread = this_thread();
  return thread == nullptr ? nullptr : find_element(*step, {at, other}, memory_of(*thread));
}

uint8_t __tacit_scalar(const abi::Step* step, const uint8_t* at, const uint8_t* other,
                       int64_t* value) {
  Thread* thread = this_thread();
  const std::optional<uint64_t> found =
      thread == nullptr ? std::nullopt : compute_scalar(*step, {at, other}, memory_of(*thread));
  *value = static_cast<int64_t>(found.value_or(0));
  return found ? 1 : 0;
}

const abi::Sequence* __tacit_sequence(const abi::Step* step, const uint8_t* at,
                                      const uint8_t* other, uint64_t max_elements,
                                      uint64_t encoding) {
  Thread* thread = this_thread();
  const size_t most_bytes = max_elements * sizeof(int64_t);
  uint8_t* space = thread == nullptr
                       ? nullptr
                       : thread->take(sizeof(abi::Sequence) + 2 * (most_bytes + max_step_bytes));
  if (space == nullptr) {
    return &missing;
  }
  auto* values = reinterpret_cast<int64_t*>(space + sizeof(abi::Sequence));
  uint8_t* written = space + sizeof(abi::Sequence) + most_bytes;
  write_sequence(*step, {at, other}, memory_of(*thread), written,
                 {max_elements, written + most_bytes + max_step_bytes});

  const auto presence = static_cast<abi::Presence>(*written);
  const uint8_t* in = written + 1;
  const uint64_t size = presence == abi::Presence::missing ? 0 : take_varint(in);
  const bool has_elements = presence == abi::Presence::present;
  if (has_elements) {
    abi::widen_elements(static_cast<abi::Encoding>(encoding), step->width, in, {values, size});
  }
  const bool has_size =
      presence != abi::Presence::missing && (presence != abi::Presence::too_long || size != 0);
  auto* sequence = reinterpret_cast<abi::Sequence*>(space);
  *sequence = {static_cast<int64_t>(size), has_size, has_elements, values};
  // Only what the copy takes stays in use.
  const size_t kept = sizeof(abi::Sequence) + (has_elements ? size : 0) * sizeof(int64_t);
  thread->used =
      static_cast<uint32_t>(space - thread->arena.data() + (kept / alignment + 1) * alignment);
  return sequence;
}

uint8_t __tacit_form(uint64_t kinds, const int64_t* a, uint64_t a_size, const int64_t* b,
                     uint64_t b_size) {
  const abi::Elements x{{a, a_size}, static_cast<abi::Number>(kinds >> 8U)};
  const abi::Elements y{{b, b_size}, static_cast<abi::Number>(kinds >> 16U)};
  Thread* thread = this_thread();
  const uint32_t used = thread == nullptr ? 0 : thread->used;
  void* scratch =
      thread == nullptr ? nullptr : thread->take(abi::scratch_for(x, y) * sizeof(long double));
  if (scratch == nullptr) {
    return 1;
  }
  const bool holds = abi::has_form(static_cast<abi::Form>(kinds), x, y, scratch);
  thread->used = used;
  return holds ? 1 : 0;
}

abi::Mark __tacit_mark() {
  const Thread* thread = this_thread();
  return thread == nullptr ? 0 : abi::Mark{thread->object_count} << objects_shift | thread->used;
}

void __tacit_release(abi::Mark mark) {
  if (own != nullptr) {
    own->used = static_cast<uint32_t>(mark);
    own->object_count = static_cast<uint32_t>(mark >> objects_shift);
  }
}

void __tacit_resume(abi::Mark mark) {
  __tacit_release(mark);
  if (own != nullptr) {
    memory_of(*own).forget_dead_arrays(address_of(__builtin_frame_address(0)));
  }
}

uint8_t __tacit_claim(abi::Mark mark, uint64_t type, uint64_t address) {
  if (own == nullptr) {
    return 0;
  }
  own->objects[own->object_count++ % max_objects] = {type, address};
  const size_t outer = mark >> objects_shift;
  for (size_t up = 1; up <= std::min(outer, abi::nesting_horizon); ++up) {
    if (const Object& object = own->objects[(outer - up) % max_objects];
        object.address == address && object.type == type) {
      return 0;
    }
  }
  return 1;
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
