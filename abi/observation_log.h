// What a process did at its borders, as `tacit compare` observes it. Each process has a file that
// it and tacit both map: the runtime adds the calls at the interface, and tacit the system calls.
#pragma once

#include "abi/observed_code.h"
#include "base/text.h"

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tacit::abi {

/// Names the folder of the logs, which also has tacit's socket, the plan and the catalogues.
inline constexpr const char* observation_variable = "TACIT_OBSERVATION";
inline constexpr const char* socket_file = "socket";
inline constexpr const char* plan_file = "plan";

/// A system call with this as its sixth argument is the runtime's, and is not observed.
inline constexpr uint32_t own_system_call = 0x7AC1'70B5;
/// A write to this descriptor asks tacit to look at the files that the process has changed.
inline constexpr int settling_descriptor = -0x7AC1;

/// Hashes bytes so that it does not matter in which pieces they come.
inline constexpr uint64_t add_byte(uint64_t hash, uint8_t byte) {
  return (hash ^ byte) * 0x100'0000'01B3;
}

inline constexpr auto& mix = base::mix_hash;

inline constexpr uint64_t root_mask = 0xFF;

template <typename Text>
Name name_of(const Text& text) {
  uint64_t hash = 1;
  for (const auto each : text) {
    hash = add_byte(hash, static_cast<uint8_t>(each));
  }
  return mix(hash, 0) & ~root_mask;
}

/// The plan is a list of these.
struct Instruction {
  enum class Kind : uint8_t {
    ignore,  ///< the field or observer `name`, which the other version lacks
    suspect, ///< log in which calls the entity `name` runs
    itemize, ///< log the values of the call that `name` is the key_of_call() of
    trace,   ///< let the probes record the test `name`, up to `work_of_short_test`
    trace_whole,
    expose, ///< walk the outputs of the function `name`, since the other version writes something
  };
  Name name;
  Kind kind;
};

/// Many processes may have one command, and those that are of no interest may be long.
inline constexpr uint64_t work_of_short_test = 200'000;

inline Name key_of_call(Name test, uint32_t thread, uint64_t index) {
  return mix(mix(test, thread), index);
}

/// Where a value was found. Parameters are numbered from 0, and the last of very many share a root.
enum Root : uint8_t { result_root = 250, thrown_root, errno_root, exception_root, global_root };

/// The digest of all values of one field or observer that are reached from one root.
struct Facet {
  static constexpr uint64_t coverage_mask = 0xFF;
  /// Stands for a field where the values are what the root points to.
  static constexpr Name pointee = root_mask + 1;
  /// Likewise, for the bytes behind a `void *` without a length, which may be a handle's.
  static constexpr Name untyped = 2 * pointee;
  /// Likewise, that the call has freed memory which the object still points to.
  static constexpr Name disposed = 3 * pointee;
  /// Likewise, for which of the arguments a result is. The names of fields are above this.
  static constexpr Name identity = 4 * pointee;

  uint64_t key; ///< a Name, or 0 for the root's own value, plus a Root
  /// Its lowest byte says how the walk went: bit 0 if observers were asked, and the others where it
  /// was cut short. Only facets that agree in that can be compared.
  uint64_t digest;

  [[nodiscard]] uint8_t root() const { return key & root_mask; }
  [[nodiscard]] Name member() const { return key & ~root_mask; }
  [[nodiscard]] uint8_t coverage() const { return digest & coverage_mask; }
  [[nodiscard]] bool is_whole() const { return coverage() <= 1; }
};

enum class ValueKind : uint8_t { integer, natural, real, name, pointer, size, text, bytes };
enum StreamNumber : uint8_t { standard_output = 1, standard_error, other_descriptors };

/// What the runtime met and could not look at.
enum class Unseen : uint8_t {
  excluded_function, ///< an entity that was called from outside the library
  union_member,      ///< the field that holds the union, or 0
  observers,         ///< the function after which they could not be asked
  later_objects,     ///< a test has used up its forked copies
};

/// The words of each kind are `name`, `number`, `first`, `second` and `third`, as far as it has
/// them.
enum class EventKind : uint8_t {
  unwritten,
  test,   ///< its name, -, the time; the text of the name, which is empty for the process's own
  module, ///< the hash of the catalogue of a file that was loaded
  view,   ///< the Names of the fields and links that are walked
  ran,    ///< an entity, -, the observer that it ran for or 0
  work,   ///< an entity, -, its own work in the test
  depth,  ///< an entity, -, the deepest nesting of the test, which it was at
  enter,  ///< a function, its signature, a digest of its inputs, its entity, its birth; Facets
  leave,  ///< -, -, its work, its depth, a digest of the allocations that the test refused; Facets
  folded, ///< a function, -, a digest of the inputs of its later calls, its entity; Facets
  value,  ///< a facet's key, a ValueKind, its position, the value or an element's type; bytes
  leak,   ///< the entity that allocated it, the test's number, the call's number from 1, its bytes
  output, ///< -, a StreamNumber; the bytes
  file,   ///< -, its mode or 0, -, the size of its path; path and contents
  read,   ///< -, -, a digest of its contents; the path
  closed, ///< the path of a file that was read
  unseen, ///< a Name, an Unseen
};

struct Event {
  enum Flag : uint8_t {
    is_callback = 1,
    has_hidden_inputs = 2,
    uses_globals = 4,
    writes_nothing = 8,
  };

  std::atomic<uint32_t> bytes; ///< that follow it, up to a multiple of 8
  std::atomic<EventKind> kind; ///< written last
  uint8_t flags;
  uint32_t thread; ///< the kernel's number for it
  uint32_t number;
  Name name;
  uint64_t first;
  uint64_t second;
  uint64_t third;
};

inline constexpr size_t padded(size_t bytes) {
  return (bytes + alignof(Event) - 1) & ~(alignof(Event) - 1);
}

struct Log {
  static constexpr size_t capacity = size_t{1} << 30U;

  std::atomic<uint64_t> used; ///< bytes of events after this head
  std::atomic<Name> test;
  std::atomic<uint64_t> work;
  std::atomic<uint64_t> open_call; ///< a number that no other call at the interface has; or 0
  std::atomic<int32_t> fault;      ///< the signal that is ending the process
  std::atomic<bool> has_changed_files;

  /// Null if the log is full. The caller fills it in, and then sets its kind.
  Event* add(size_t bytes) {
    const uint64_t room = sizeof(Event) + padded(bytes);
    const uint64_t start = used.fetch_add(room, std::memory_order_relaxed);
    if (start + room > capacity - sizeof(Log)) {
      return nullptr;
    }
    auto* event = reinterpret_cast<Event*>(reinterpret_cast<uint8_t*>(this + 1) + start);
    event->bytes.store(static_cast<uint32_t>(bytes), std::memory_order_relaxed);
    return event;
  }
  [[nodiscard]] bool is_full() const { return used > capacity - sizeof(Log); }
};

} // namespace tacit::abi
