// What the search for sequences of calls and the interpreter in the test program agree on.
//
// Each sequence starts from the state that the program had before its main. A call is an
// EncodedCall, and then an EncodedArgument with its bytes for each argument. Each call has one slot
// for the object that it gives, which later calls name by the call's index.
#pragma once

#include "abi/fuzzing.h"

#include <atomic>

namespace tacit::abi {

/// The driver writes each module's description, after its size, to `exchange_descriptor`.
inline constexpr char describing_role = 'd';

inline constexpr size_t max_calls = 2048;
inline constexpr uint16_t no_call = UINT16_MAX;

/// What a stub gets for each parameter. api/code/stubs.cc declares the same in C.
struct StubArgument {
  long long number; ///< or the size of a text
  double real;
  void* pointer;
};

/// Returns the object that the call gave, if any.
using CallStub = void* (*)(const StubArgument*);

struct EncodedCall {
  enum class Gives : uint8_t {
    nothing,
    pointer, ///< or a reference
    text,    ///< a pointer that only lasts until the next call, unless it is to a new block
    value,   ///< an object that lasts to the end
    view,    ///< likewise, but only valid for as long as what it points to
  };
  uint32_t stub;
  uint32_t destructor; ///< a stub; 0 if there is none
  uint32_t iterations; ///< if not 0, the `loop` calls that begin here are made so many times
  uint32_t failing_allocation; ///< counts from 1; 0 if none fails
  uint16_t loop;
  uint16_t view_bytes;
  uint16_t arguments;
  Gives gives;
};

/// The number of a relation between two objects has these bits.
inline constexpr unsigned is_reached_from_first = 1;
inline constexpr unsigned reaches_first = 2;
/// Another object holds it or its list, and the first does not hold that list itself.
inline constexpr unsigned has_other_holder = 4;
inline constexpr unsigned relation_bits = 3;
/// A mask of the relations without `has_other_holder`.
inline constexpr uint8_t plain_relations = 0xF;
inline constexpr uint8_t any_relation = 0xFF;

struct EncodedArgument {
  enum class Kind : uint8_t { number, null, object, input, guarded_input, output, output_text };
  uint64_t number; ///< or the bits of a double
  uint32_t bytes;
  uint32_t cast;    ///< a stub that converts the object to its base; 0 if there is none
  uint16_t slot;    ///< for an object
  uint16_t carried; ///< a slot whose object of the previous iteration takes its place
  Kind kind;
  uint8_t element_bytes;
  uint8_t terminator_bytes;
  bool is_counted_by_result; ///< of an output: a result within its size says how much is valid
  bool is_consumed;
  /// Of an object, a bit for each relation that it may have to the call's first such argument. If
  /// it has another, the call is left out. 0 unless the call may link or unlink it.
  uint8_t relations;
};

/// Each call leaves a CallReport in the log, and then its notes: a Note, its size, and its bytes.
struct CallReport {
  enum class Status : uint8_t { made, threw, lacks_object, has_dead_object, is_unusual };
  uint64_t watched;   ///< the bits of the blocks that ran
  uint64_t relations; ///< `relation_bits` for each argument
  uint32_t bytes;
  uint32_t allocations;
  Status status;
  bool has_freed;
  bool has_written;  ///< to a block that was there before, if the run watches for that
  bool is_new_block; ///< what it gave
  bool has_linked;   ///< its first object leads to all the others that it may link, afterwards
};

enum class Note : uint8_t {
  number,
  real,
  text,
  null,
  object,    ///< the first slot that has the same, or no_call
  output,    ///< of the next argument that is one
  callbacks, ///< the text that they have written
  exception, ///< the name of its type
  message,   ///< what() of that
};

enum class Fault : uint8_t { none, bad_free, write_after_free, overflow, overread, exhausted };

/// The first block of an edited function.
struct Watch {
  uint32_t block;
  uint32_t bit;
};

/// How far the driver has come with a request.
enum class Stage : uint8_t {
  idle,
  requested,
  taken, ///< from the socket, and left to the next process
  running,
  closed, ///< the search has gone
};

/// Shared memory, which follows an Exchange.
struct SequenceRun {
  std::atomic<Stage> stage;
  // Of the request.
  uint32_t calls;
  uint32_t cpu_milliseconds;
  uint32_t watch_count;
  std::array<Watch, 1024> watches;
  uint8_t paint;          ///< for memory that is unset or freed; it also shifts all addresses
  uint8_t rounds;         ///< leaks are counted in the last, when the library has made its caches
  bool needs_new_process; ///< and not one that was put back after an earlier sequence
  bool watches_writes;
  std::array<uint8_t, size_t{1} << 22U> sequence;
  // Of the answer, beside the Exchange's status, which is as `wait` has it.
  uint64_t microseconds; ///< of CPU time
  uint64_t watched;      ///< in the last call, if that did not end
  uint32_t live_blocks;
  uint32_t lost_blocks; ///< that no object of the sequence leads to
  Fault fault;
  bool is_finished;
  uint32_t log_bytes;
  std::array<uint8_t, size_t{1} << 22U> log;
};

struct InterpreterMemory {
  Exchange exchange;
  SequenceRun session;
};

} // namespace tacit::abi
