// What instrumented code and the runtime agree on. The instrumenter emits these structures as
// constants.
#pragma once

#include "base/among.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#define TACIT_PROBE __attribute__((preserve_most))

namespace tacit::abi {

/// Raise this after a change to any structure in abi/. Object files, the runtime and tacit must all
/// have one version, and the user is asked to rebuild what has another. Stored files have their
/// own.
inline constexpr uint64_t version = 6;

inline constexpr const char* attach_symbol = "__tacit_attach";
inline constexpr const char* enforce_symbol = "__tacit_enforce";
inline constexpr const char* probes_symbol = "__tacit_probes";

/// Fresh memory is filled with this byte while recording. AddressSanitizer uses the same one.
inline constexpr uint8_t paint = 0xBE;
/// Arrays whose extent the runtime is told start on a multiple of this.
inline constexpr unsigned granule = 16;
inline constexpr unsigned register_count = 256;

/// A probe's steps walk from its frame to each variable. A register holds an object that is safe
/// to read, or nothing; register 0 is the frame. A step sets a register or gives a value.
enum class Op : uint8_t {
  follow,  ///< target = the `stride` bytes that the pointer addresses
  engaged, ///< target = base, if the flag is set
  tagged,  ///< target = base, if the tag of `width` bytes is one of the step's: see `has_tag`

  scalar,     ///< `width` bytes
  pointer,    ///< an address, with the number of its allocation
  bits,       ///< `count` bits, from bit `stride`
  distance,   ///< (other - pointer) / `stride`
  array,      ///< `count` elements in place
  fixed,      ///< `count` elements behind a pointer
  counted,    ///< a pointer, and its length in other
  ranged,     ///< a pointer, and its end in other
  extent,     ///< a pointer, up to the end of its heap block or array
  linked,     ///< a pointer to nodes of `stride` bytes, each with the next at `other_offset`
  ring,       ///< as linked, with the next at 0, and the length in other
  length,     ///< only a size, in other
  deque_size, ///< only a size, from two deque iterators
  bit_size,   ///< only a size, from two bit iterators
  element, ///< target = one element of `stride` bytes, at the index in other plus `element_offset`.
           ///< They are behind a pointer or, if there is a `count` of them, in place.
  long_real,    ///< a long double, as a double
  long_integer, ///< a 128-bit integer, if 64 bits hold it
  variadic,     ///< the `count` words before the place, of which other says how many are arguments
  tree,         ///< a pointer to the root of a search tree, with the number of its nodes in other
  hashed,       ///< as ring, in the order of the nodes' keys; `count` is a Key
  deque,        ///< a deque's blocks
};

/// Whose container a step reads, where the standard libraries differ.
enum class Layout : uint8_t {
  usual,   ///< libstdc++'s, or the program's own
  old_abi, ///< libstdc++'s with _GLIBCXX_USE_CXX11_ABI=0, whose strings and lists hold no size
  libcxx,
};

/// Where a hash table's node has its integer key.
struct Key {
  uint16_t offset;
  uint8_t width;
  bool is_signed;
};

inline bool gives_value(Op op) {
  return !base::is_among(op, {Op::follow, Op::engaged, Op::tagged, Op::element});
}

inline bool reads_sequence(Op op) {
  return gives_value(op) && !base::is_among(op, {Op::scalar, Op::pointer, Op::bits, Op::distance,
                                                 Op::long_real, Op::long_integer});
}

enum Flag : uint8_t {
  may_be_painted = 1U << 0U,
  is_boolean = 1U << 1U,
  is_signed = 1U << 2U,
  other_is_signed = 1U << 3U,
  ends_at_nul = 1U << 4U,
  is_text = 1U << 5U,
  whole_block = 1U << 6U, ///< an extent counts only from the start of its block or array
  is_trailing = 1U << 7U, ///< the elements begin `count` bytes past where the pointer points
  /// Of Op::pointer: the function hands this object out, so tacit must hear when it is freed.
  is_handed_out = whole_block,
  /// Of Op::pointer: tacit has no use for the number of its allocation.
  is_only_address = is_trailing,
};

/// What a recorded pointer into a freed block has in place of the number of its allocation.
inline constexpr uint16_t freed_allocation = UINT16_MAX;

struct Step {
  Op op = Op::scalar;
  uint8_t flags = 0;
  uint8_t base = 0;   ///< the register that `offset` is in
  uint8_t target = 0; ///< the register that is set
  uint8_t width = 0;  ///< bytes in the value or in each element; 0 records only the size
  uint8_t other_base = 0;
  uint8_t other_width = 0;
  Layout layout = Layout::usual;
  uint16_t account = 0; ///< its variable's bucket for long walks: see long_sizes.h
  uint16_t slot = 0; ///< where the stream keeps a scalar's last value, or its word in a plain row
  uint32_t offset = 0;
  uint32_t other_offset = 0;
  uint32_t stride = 0;
  uint32_t element_offset = 0;
  uint32_t count = 0;
};

/// Of Op::tagged: a bit for each value of the tag, from `element_offset` on.
inline uint64_t tags_of(const Step& step) {
  return uint64_t{step.count} << 32U | step.stride;
}

inline bool has_tag(const Step& step, uint64_t tag) {
  const uint64_t bit = tag - step.element_offset;
  return bit < 64 && (tags_of(step) >> bit & 1U) != 0;
}

/// The head of a function's constant description. After it come `probe_count + 1` step numbers
/// (where each probe's steps start), the steps, the compressed schema, and a hash of all that.
struct Function {
  uint32_t probe_count;
  uint32_t step_count;
  uint32_t schema_bytes;
  uint32_t max_elements;
  uint32_t slot_count;
  uint32_t is_pure; ///< a call that returns leaves all that was read on entry as it was
};
enum FixedProbe : uint8_t { entry_probe, exit_probe, thrown_probe, first_inner_probe };

inline std::span<const Step> steps_of(const Function* function, uint32_t probe) {
  const auto* starts = reinterpret_cast<const uint32_t*>(function + 1);
  const auto* steps = reinterpret_cast<const Step*>(starts + function->probe_count + 1);
  return {steps + starts[probe], steps + starts[probe + 1]};
}

inline std::span<const uint8_t> schema_of(const Function* function) {
  const std::span<const Step> last = steps_of(function, function->probe_count - 1);
  return {reinterpret_cast<const uint8_t*>(last.data() + last.size()), function->schema_bytes};
}

struct Array {
  const void* begin;
  uint64_t bytes;
};

/// The head of the compressed list of an object file's functions.
struct Catalogue {
  uint64_t hash;
  uint64_t bytes;
};

/// What an object file tells the runtime when it is loaded, and when it is unloaded.
struct Module {
  uint64_t version; ///< comes first in every version
  const Array* arrays;
  uint64_t array_count;
  const void* anchor; ///< any address in its executable or library
  const Catalogue* catalogue;
  const struct ObservedModule* observed; ///< only in a build for `tacit compare`
};

/// Names a recorded call in the whole session, and is positive as a signed number. A call that is
/// not recorded gets 0, or a negative number if the runtime must still hear of its end.
using Call = uint64_t;
/// The types of the objects that a function works on, each hashed to one bit below the sign.
using Types = uint64_t;
inline constexpr unsigned type_bits = 63;
/// A type's invariants are not due while an outer call is at work on the same object. This many
/// objects of outer calls are looked at.
inline constexpr size_t nesting_horizon = 16;
/// Where the runtime keeps its number for a function; 0 at first.
using FunctionNumber = std::atomic<uint32_t>;

/// Stands for a probe before a musttail call, after which no exit can be recorded.
inline constexpr uint32_t tail_call_probe = UINT32_MAX;

/// The start of a frame, which says where a later probe is.
struct Position {
  Call call;
  uint32_t probe;
  uint32_t site;
};

/// A recorded call fills in its thread's before each call that it makes.
struct CallSite {
  Call caller;
  uint32_t line; ///< 1 for that of the caller's entry, 2 for the next; 0 once an entry has taken it
};

struct Work;

/// What a function's probes tell the runtime of it.
struct Callee {
  const Function* function;
  const Work* work; ///< null if it has nothing to do with linked objects
  Types types;
  FunctionNumber number;
};

/// Instrumented code reaches the runtime only through this table. The pointer to it is null unless
/// the program is recording, which makes that pointer the one flag that a dormant probe tests.
struct Probes {
  // These two come first, where tacit.h expects them.
  void (*begin_run)(const char* name);
  const char* (*check_run)();
  // These save the registers that they use, so that a dormant function need not.
  Call (*enter)(Callee*, const void* frame) TACIT_PROBE;
  void (*probe)(Callee*, const Position* frame) TACIT_PROBE;
  void (*resume)(Call) TACIT_PROBE;
  void (*array_begins)(void* begin, uint64_t bytes) TACIT_PROBE;
  void (*array_ends)(void* begin, uint64_t bytes) TACIT_PROBE;
  void (*detach)(const Module* module) TACIT_PROBE;
  /// Around a call of a run-function, with the place of its return address.
  void (*enter_test)(const char* name, const void* const* return_address);
  void (*leave_test)(const void* const* return_address);
  int64_t call_site_offset; ///< from the thread pointer to its CallSite
  /// For compiled-in checks, since `enter` and `probe` do the same themselves. Without any work, it
  /// says that longjmp has come back to that frame.
  void (*begin_work)(const Work*, const void* frame) TACIT_PROBE;
  /// Its objects are checked unless the call is 0.
  void (*check_work)(const Work*, const void* frame, Call) TACIT_PROBE;
  /// The code reads or writes a link of that object.
  void (*touch)(const void* object) TACIT_PROBE;
};

} // namespace tacit::abi

/// Called by every instrumented file's constructor. Returns null if the program is not recorded.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const tacit::abi::Probes* __tacit_attach(const tacit::abi::Module* module);
