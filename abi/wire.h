// The bytes that a recording thread writes, and the shared memory that it writes them to.
// Header-only and free of library calls, because the runtime includes it.
// docs/formats.md describes the records in prose.
#pragma once

#include "abi/probes.h"
#include "abi/repeats.h"
#include "abi/values.h"
#include "base/varint.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tacit::abi {

/// Names the session's shared memory, by a path or by a System V id. A program that does not see it
/// records nothing.
inline constexpr const char* session_variable = "TACIT_SESSION";
/// Names the shared runtime, for instrumented code in a program that was linked without one.
inline constexpr const char* runtime_variable = "TACIT_RUNTIME";

/// A record opens with a varint: the kind in the low bits, a number for its function above them.
enum class Record : uint8_t {
  function, ///< size, compressed schema: defines the stream's next function number
  entry,    ///< line of the call, values
  exit,     ///< call distance, return site, values
  thrown,   ///< call distance, values
  inner,    ///< call distance, probe, values: a loop head or a point of the user's
  notice,   ///< its number is a Notice
  tick,     ///< the session's clock, which orders the next record among other threads
  begin,    ///< latest call, then name, command, build and input, each with its size
};
inline constexpr unsigned record_bits = 3;

/// The number in a `begin` record. Streams of the first version have no line in an entry, no notice
/// but `resume`, and no stream's number in their calls.
enum class StreamVersion : uint8_t { first = 0, second = 1 };

/// What a process finds as its standard input. In a `begin` record, the path of a file follows it.
struct StandardInput {
  uint64_t device;
  uint64_t inode;
  uint64_t modified; ///< in nanoseconds
  uint64_t size;     ///< of a file, or of what waits in a pipe
  int64_t offset;    ///< -1 in a pipe
};

enum class Notice : uint8_t {
  resume,  ///< call distance: control is in that call again, by longjmp or on a fiber
  fork,    ///< the open calls may end in a child too
  restart, ///< latest call: the functions are numbered anew, and their slots are 0
  piece,   ///< size, bytes: a leading part of the next `function` record's bytes
  doubt,   ///< Doubt: a call that this stream lacks may be at work on the next entry's objects
  lost,    ///< Lost, and the function's number plus one, or 0
  carried, ///< call, due objects, sized schema, values: an entry that another run holds
  input,   ///< descriptor, size, bytes: what the program read
  output,  ///< the same for what it wrote
  object,  ///< function, values: an object that is reached as the innermost call ends
  // Only for functions with a CallShape, and so never in a trace file.
  gap,     ///< the number of calls that were left out
  uses,    ///< size, some Uses
  repeats, ///< size, some PlainCalls that have returned
  held,    ///< size, some PlainCalls that are open: entries whose Uses are in the backlog
};

enum class Doubt : uint8_t { sampled_out, interrupted };
enum class Lost : uint8_t { tail_call, too_large, too_many_functions };

inline Record kind_of(uint64_t head) {
  return static_cast<Record>(head & ((1U << record_bits) - 1));
}

constexpr uint64_t head_of(Record kind, uint32_t number) {
  return uint64_t{number} << record_bits | static_cast<uint8_t>(kind);
}

inline uint8_t* put_head(uint8_t* out, Record kind, uint32_t number = 0) {
  return base::put_varint(out, head_of(kind, number));
}

inline uint8_t* put_notice(uint8_t* out, Notice notice) {
  return put_head(out, Record::notice, static_cast<uint32_t>(notice));
}

/// A call has its stream's number above this bit, and its thread's count of calls below.
inline constexpr unsigned call_bits = 40;
inline constexpr uint64_t call_mask = (uint64_t{1} << call_bits) - 1;
inline constexpr uint32_t max_streams = (1U << 23U) - 1;

constexpr uint32_t stream_of(uint64_t call) {
  return static_cast<uint32_t>(call >> call_bits);
}

/// A `function` record with this number holds no schema, but the list of an object file's
/// functions.
inline constexpr uint32_t catalogue_number = 1;

/// A scalar is written as its difference from the variable's last value in the stream, with the
/// sign in the lowest bit. A first byte up to `greatest_small_step` is that whole number. One above
/// it says how many bytes follow, by how far above it is.
inline constexpr uint8_t greatest_small_step = 246;
inline constexpr uint8_t missing_scalar = 255;

inline constexpr uint64_t session_magic = version << 48U | 0x7469'6361'7453;
inline constexpr size_t ring_count = 1024;
inline constexpr size_t ring_bytes = size_t{1} << 21;
inline constexpr size_t max_record_bytes = ring_bytes / 8;
/// A thread holds back its open calls up to about this many bytes, and counts no larger call.
inline constexpr size_t max_held_bytes = ring_bytes / 64;
inline constexpr uint32_t unsampled_calls = 1000;
inline constexpr size_t ending_count = 8192;
inline constexpr size_t max_catalogues = size_t{1} << 16U;
inline constexpr size_t cache_line = 64;

enum class RingState : uint8_t {
  free,
  claimed,
  open,
  closed,
  asking,   ///< it holds no records: its writer waits for the verdict on a run that has ended
  answered, ///< its data is that verdict, as a C string
  telling,  ///< it holds no records, but an OutsideHead, which its writer waits for tacit to take
};
inline constexpr size_t max_verdict_bytes = 4096;
inline constexpr size_t max_path_bytes = 4096;
inline constexpr size_t max_outside_bytes = size_t{1} << 18U;

/// Text that a program got from its environment, or from a file outside the checkout. It never goes
/// into a record: tacit only notes which parts of it the records hold anyway.
struct OutsideHead {
  std::array<char, max_path_bytes> source; ///< `$NAME` or a path, as a C string
  uint64_t size;                           ///< of the text, which follows
};

/// One thread writes a ring and tacit reads it. `head` only ever rests between records.
struct Ring {
  alignas(cache_line) std::atomic<uint64_t> head;
  /// These say how much of its Backlog is in use. tacit reads them only once the thread has ended.
  alignas(cache_line) std::atomic<uint32_t> held_bytes;
  std::atomic<uint32_t> use_count;
  std::atomic<uint32_t> call_bytes;
  std::atomic<uint32_t> call_bytes_sent; ///< while it is being emptied
  alignas(cache_line) std::atomic<uint64_t> tail;
  std::atomic<uint32_t> drained; ///< futex: changes whenever `tail` does
  std::atomic<uint32_t> writer_waits;
  /// The size of a description at `head`, which waits for its place in Choices. tacit clears it.
  std::atomic<uint32_t> offered;
  alignas(cache_line) std::atomic<RingState> state;
  uint32_t run;
  uint32_t image;     ///< the run that the process began with; exec changes it
  int32_t pid;        ///< the process that writes
  int32_t root_pid;   ///< the process that began the run
  int32_t parent_pid; ///< the one that started that
  /// Probes that interrupted so many others that they found no stream.
  std::atomic<uint32_t> dropped;
  /// Calls whose entries may be in another run, for tacit to carry over. It then clears them.
  std::array<std::atomic<uint64_t>, 4> wanted;
};

constexpr uint64_t pack_ending(uint32_t run, Ending ending, uint8_t code) {
  return uint64_t{run} << 16U | uint64_t{static_cast<uint8_t>(ending)} << 8U | code;
}

/// Each is set by a process that meets a limit which recording counts against.
struct LimitsMet {
  std::atomic<uint32_t> memory; ///< malloc failed
  std::atomic<uint32_t> stack;  ///< it is nearly full
};

/// What a thread has not sent yet. It lies in shared memory, so tacit takes it however the thread
/// ends.
struct Backlog {
  static constexpr size_t max_uses = 2048;
  static constexpr size_t max_call_bytes = size_t{2} << 20U;

  /// Its innermost open calls, with room for the rows of one more.
  alignas(PlainCall) std::array<uint8_t, max_held_bytes + 2 * max_record_bytes> held;
  std::array<Use, max_uses> uses;
  alignas(PlainCall) std::array<uint8_t, max_call_bytes> calls; ///< that have returned
};

struct alignas(4096) RingData {
  /// A record is written in one piece, and what runs past `ring_bytes` is then moved to the front.
  std::array<uint8_t, ring_bytes + max_record_bytes> bytes;
  Backlog backlog;
};

struct Session {
  uint64_t magic;
  int32_t collector_pid;
  /// Above 1, a thread records only one in this many calls of a function, after `unsampled_calls`.
  uint32_t sampling;
  uint32_t gives_verdicts;
  std::atomic<uint32_t>
      lost_processes;   ///< set by one that has no room for the memory that recording needs
  bool has_choices;     ///< whether the first rings hold Choices
  bool wants_transfers; ///< whether to record input and output
  /// With a slash at its end. If it is empty, tacit wants no OutsideHead.
  std::array<char, max_path_bytes> checkout;
  /// A robust mutex that tacit holds, so the kernel marks its first word when tacit dies.
  alignas(cache_line) std::array<std::atomic<uint32_t>, 16> collector_lock;
  std::atomic<uint32_t> stopped;
  std::atomic<uint32_t> lost_threads; ///< threads that found no free ring
  std::atomic<uint32_t> rings_used;
  std::atomic<uint32_t> members; ///< how many programs have joined
  std::atomic<uint32_t> last_run;
  std::atomic<uint32_t> doorbell; ///< futex: a writer wants tacit to drain now
  std::atomic<uint32_t> last_stream;
  LimitsMet limits_met;
  alignas(cache_line) std::atomic<uint64_t> clock;
  std::array<std::atomic<uint64_t>, ending_count> endings;      ///< indexed by run, wrapping
  std::array<std::atomic<uint64_t>, max_catalogues> catalogues; ///< a set of those that were sent
  std::array<Ring, ring_count> rings;

  std::array<RingData, ring_count> data;
};

/// For each function that a program has offered, the description that is recorded by instead: one
/// with only the steps that tacit needs. It lies in the data of rings that no thread can claim.
struct Choices {
  static constexpr uint32_t rings = 7;
  static constexpr uint32_t max_entries = 1U << 15U;

  struct Entry {
    std::atomic<uint64_t> hash; ///< of the whole description; set last
    uint32_t offset;            ///< in `descriptions`; 0 stands for the whole one
    bool has_shape;             ///< a CallShape is there, and leads to the description
  };

  /// Where the hash is, or would go. Null only if a program has overwritten the table.
  Entry* find(uint64_t hash) {
    for (size_t i = 0; i < entries.size(); ++i) {
      Entry& entry = entries[(hash + i) % entries.size()];
      if (const uint64_t found = entry.hash.load(); found == hash || found == 0) {
        return &entry;
      }
    }
    return nullptr;
  }

  std::array<Entry, size_t{2} * max_entries> entries;
  alignas(CallShape) std::array<uint8_t, rings * (sizeof(RingData) - ring_bytes / 8)> descriptions;
};
static_assert(sizeof(Choices) <= Choices::rings * sizeof(RingData));

} // namespace tacit::abi
