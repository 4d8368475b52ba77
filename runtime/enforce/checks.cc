// What compiled-in checks call. They read memory as a recording probe does, so that they agree with
// `tacit check` on what is missing.
#include "runtime/enforce/checks.h"

#include "abi/checks.h"
#include "runtime/memory/plain_sequences.h"
#include "runtime/memory/sequences.h"

#include <pthread.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
constinit thread_local tacit::abi::Mark __tacit_in_use = 0;

namespace tacit::runtime {
namespace {

constexpr size_t arena_bytes = size_t{256} << 20U;
constexpr size_t max_objects = size_t{1} << 20U;
/// A mark has the bytes of the arena that are in use, and above them the number of objects.
constexpr unsigned objects_shift = 32;
constexpr size_t alignment = alignof(long double);

struct Object {
  uint64_t type;
  uint64_t address;
};

struct Thread {
  Memory memory;
  std::array<Object, max_objects> objects;
  alignas(alignment) std::array<uint8_t, arena_bytes> arena;

  /// Null if the arena is full.
  uint8_t* take(size_t bytes) {
    const size_t used = static_cast<uint32_t>(__tacit_in_use);
    if (bytes > arena.size() - used) {
      return nullptr;
    }
    __tacit_in_use += __builtin_align_up(bytes, alignment);
    // A signal handler's checks use what lies beyond.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return &arena[used];
  }
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Thread* own = nullptr;
pthread_key_t thread_key;
std::atomic<bool> started = false;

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

/// Null unless the thread's reader is ready with no further work.
[[gnu::always_inline]] inline const Memory* ready_memory() {
  const uintptr_t frame = address_of(__builtin_frame_address(0));
  Thread* thread = own;
  return thread != nullptr && thread->memory.try_to_go_on(frame) ? &thread->memory : nullptr;
}

[[gnu::noinline]] const uint8_t* view_with_care(uint64_t address, uint64_t bytes) {
  Thread* thread = this_thread();
  return thread == nullptr ? nullptr : memory_of(*thread).view(address, bytes);
}

/// Only what a copy takes stays in use.
[[gnu::noinline]] void read_sequence(const abi::SequenceRead& read, Operands operands,
                                     abi::Sequence& result) {
  Thread* thread = this_thread();
  const abi::Mark mark = __tacit_in_use;
  const size_t most_bytes = read.max_elements * sizeof(uint64_t);
  uint8_t* room = thread == nullptr ? nullptr : thread->take(most_bytes + max_step_bytes);
  if (room == nullptr) {
    result = missing_sequence;
    return;
  }
  Memory& memory = memory_of(*thread);
  find_sequence(read.step, operands, memory, room, {read.max_elements, room + most_bytes}, result);
  if (result.presence != abi::Presence::present || result.size == 0) {
    result.values = no_element.data();
  } else if (result.values != room && (read.is_kept != 0 || memory.is_copy(result.values))) {
    pack_elements(result, read.step.width, room);
    result.values = room;
    result.stride = read.step.width;
  }
  const size_t copied = result.values == room ? result.size * read.step.width : 0;
  __tacit_in_use = mark + __builtin_align_up(copied, alignment);
}

[[gnu::noinline]] void read_list(const abi::SequenceRead& read, const uint8_t* at,
                                 abi::Sequence& result) {
  const abi::Mark mark = __tacit_in_use;
  const Memory* memory = ready_memory();
  uint8_t* room = memory == nullptr ? nullptr : own->take(max_plain_nodes * sizeof(uint64_t));
  const size_t most = std::min<size_t>(read.max_elements, max_plain_nodes);
  if (room != nullptr &&
      find_plain_list(read.step, load<uint64_t>(at), most, *memory, room, result)) {
    __tacit_in_use = mark + __builtin_align_up(result.size * read.step.width, alignment);
    return;
  }
  __tacit_in_use = mark;
  read_sequence(read, {at, nullptr}, result);
}

[[gnu::noinline]] void read_c_string(const abi::SequenceRead& read, const uint8_t* at,
                                     abi::Sequence& result) {
  const Memory* memory = ready_memory();
  if (memory == nullptr ||
      !find_plain_text(read.step, load<uint64_t>(at), read.max_elements + 1, *memory, result)) {
    read_sequence(read, {at, nullptr}, result);
  }
}

/// As the evaluator holds them.
abi::Elements widened(const abi::Sequence& from, abi::ElementType type, abi::Number number,
                      int64_t* to) {
  abi::with_widening(type.encoding, type.width, [&](auto widen) {
    with_word(type.width, [&](auto word) {
      for (size_t i = 0; i < from.size; ++i) {
        to[i] = widen(static_cast<int64_t>(load<decltype(word)>(from.values + i * from.stride)));
      }
    });
  });
  return {{to, from.size}, number};
}

bool is_text(const abi::Sequence& sequence, abi::ElementType type) {
  return type.encoding == abi::Encoding::unsigned_integer && sequence.stride == 1;
}

/// `room` has space for both as words, and then for has_form.
bool has_form(abi::FormTest test, const abi::Sequence& a, const abi::Sequence& b, uint8_t* room) {
  if (is_text(a, test.types[0]) && is_text(b, test.types[1])) {
    return abi::forms::holds<uint8_t>(test.form, {a.values, a.size}, {b.values, b.size}, room);
  }
  auto* words = reinterpret_cast<int64_t*>(room);
  return abi::has_form(test.form, widened(a, test.types[0], test.numbers[0], words),
                       widened(b, test.types[1], test.numbers[1], words + a.size),
                       room + (a.size + b.size) * alignment);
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
  const Memory* memory = ready_memory();
  if (memory != nullptr && memory->readable_in_place(address, bytes) != 0) [[likely]] {
    return at_address(address);
  }
  return address == 0 ? nullptr : view_with_care(address, bytes);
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

void __tacit_sequence(const abi::SequenceRead* read, const uint8_t* at, const uint8_t* other,
                      abi::Sequence* result) {
  if (at != nullptr && read->step.op == abi::Op::linked) {
    read_list(*read, at, *result);
  } else if (at != nullptr && read->is_kept == 0 && reads_c_string(read->step)) {
    read_c_string(*read, at, *result);
  } else {
    read_sequence(*read, {at, other}, *result);
  }
}

uint8_t __tacit_form(uint64_t test, const uint8_t* a, uint64_t a_size, const uint8_t* b,
                     uint64_t b_size, uint64_t strides) {
  constexpr size_t room_per_element = 3 * alignment;
  Thread* thread = this_thread();
  const abi::Mark mark = __tacit_in_use;
  uint8_t* room = thread == nullptr ? nullptr : thread->take((a_size + b_size) * room_per_element);
  const bool holds =
      room == nullptr ||
      has_form(std::bit_cast<abi::FormTest>(test), {a_size, a, static_cast<uint32_t>(strides)},
               {b_size, b, static_cast<uint32_t>(strides >> 32U)}, room);
  __tacit_in_use = mark;
  return holds ? 1 : 0;
}

void __tacit_resume(abi::Mark mark) {
  __tacit_in_use = mark;
  if (own != nullptr) {
    memory_of(*own).forget_dead_arrays(address_of(__builtin_frame_address(0)));
  }
}

uint8_t __tacit_claim(abi::Mark mark, uint64_t type, uint64_t address) {
  if (this_thread() == nullptr) {
    return 0;
  }
  const size_t count = __tacit_in_use >> objects_shift;
  __tacit_in_use += abi::Mark{1} << objects_shift;
  own->objects[count % max_objects] = {type, address};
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
