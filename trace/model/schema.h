// What the compiler knows about a function and its variables. It is embedded in the object file
// and copied into each trace, so a trace describes itself.
#pragma once

#include "abi/widening.h"
#include "base/among.h"
#include "base/limits.h"
#include "trace/model/path.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tacit::trace {

inline constexpr base::Limit variables_limit{20'000, "variables at one point"};
inline constexpr base::Limit description_limit{8 * base::mebibyte,
                                               "bytes in the description of a function"};

// Traces and summaries store the enumerators of this file by number, so new ones go at the end.

/// The type of a value, or of a sequence's elements. Opaque values are only equal or not.
enum class Kind : uint8_t {
  integer,
  boolean,
  character,
  enumeration,
  real,
  pointer,
  opaque,
  count
};
/// Text is a sequence of bytes that reads as a string.
enum class Shape : uint8_t { scalar, sequence, text, count };
/// Where a variable's path starts.
enum class Origin : uint8_t { parameter, member, global, local, result, count };

struct Enumerator {
  std::string name;
  int64_t value = 0;
  bool operator==(const Enumerator&) const = default;
};

/// Whether a number that was read from a file is one of these enumerators.
template <typename Enum>
bool is_known(Enum value) {
  return static_cast<size_t>(value) < static_cast<size_t>(Enum::count);
}

/// A variable in this group may be compared with any other.
inline constexpr int any_group = -1;

/// What a function does with a variable, as bits.
enum Touch : uint8_t {
  read = 1U << 0U,    ///< by the function or a callee
  written = 1U << 1U, ///< likewise, or it may be
  read_here = 1U << 2U,
  written_here = 1U << 3U,
  as_bits = 1U << 4U,  ///< the code masks or shifts it
  in_steps = 1U << 5U, ///< the code multiplies or divides it, or steps it by more than 1
  /// Of a parameter: the function or a callee in sight reads or writes its target, recorded or not.
  is_followed = 1U << 6U,
};

struct Variable {
  Path path;
  Kind kind = Kind::integer;
  Shape shape = Shape::scalar;
  Origin origin = Origin::parameter;
  uint8_t width = 8; ///< bytes in a trace; 0 for a sequence of which only the size is recorded
  uint8_t bits = 64; ///< bits that hold the value
  bool is_signed = true;
  bool original = false;  ///< the value that it had on entry, at a later point
  bool by_value = false;  ///< a copy of an argument, so it always stands for its value on entry
  bool read_only = false; ///< `const` forbids this function to change it
  bool hidden = false;    ///< for tacit's own use
  /// Outside the footprint. It is recorded for specs that name it, and nothing is learned of it.
  bool is_spare = false;
  bool is_omitted = false; ///< this run does not record it, and its column is empty
  /// A private or protected member, or what only one source file can name, lies on its path.
  bool is_private = false;
  bool is_walked = false;     ///< the walk of linked objects records it too: see trace::is_walk
  uint8_t touches = 0;        ///< 0 for a field that is only there for the sake of its type
  int group = any_group;      ///< variables of one group meet in the program's expressions
  int size_group = any_group; ///< the group of a sequence's size and indices
  int own_group = any_group;  ///< the same, by the function's own body and without its counters
  int64_t fixed_size = -1;    ///< a sequence's size, if its type fixes that
  Path length;                ///< the variable that a sequence's size was taken from
  Path parent;                ///< the pointer that it was reached through
  std::vector<Enumerator> enumerators;
  /// The macros, constants and characters that the code compares it with, masks it by or stores in
  /// it. The name of a character is its literal.
  std::vector<Enumerator> constants;

  [[nodiscard]] bool is_sequence() const { return shape != Shape::scalar; }
  bool operator==(const Variable&) const = default;
};

/// The least and greatest value of an integer variable's type.
inline std::pair<__int128, __int128> range_of(const Variable& variable) {
  const __int128 count = __int128{1} << variable.bits;
  const __int128 least = variable.is_signed ? -count / 2 : 0;
  return {least, least + count - 1};
}

inline abi::Encoding encoding_of(const Variable& variable) {
  if (variable.kind == Kind::pointer || variable.kind == Kind::real) {
    return variable.kind == Kind::pointer ? abi::Encoding::pointer : abi::Encoding::real;
  }
  return variable.is_signed && variable.shape != Shape::text ? abi::Encoding::signed_integer
                                                             : abi::Encoding::unsigned_integer;
}

/// Whether the values of one can be taken for values of the other.
inline bool are_alike(const Variable& a, const Variable& b) {
  return a.kind == b.kind && a.shape == b.shape && a.is_signed == b.is_signed;
}

inline bool groups_meet(int a, int b) {
  return a == b || a == any_group || b == any_group;
}

enum class PointKind : uint8_t {
  entry,
  exit,
  thrown,
  loop,
  mark,
  object,
  table,
  program,
  order,    ///< a call on an object, with the earlier ones
  relation, ///< a relation between calls of a function, and whether it held
  count,
};

/// Whether its samples are worked out from several calls.
inline bool spans_calls(PointKind kind) {
  return base::is_among(kind, {PointKind::order, PointKind::relation});
}

inline bool is_entry_or_exit(PointKind kind) {
  return base::is_among(kind, {PointKind::entry, PointKind::exit});
}

/// Whether a call begins or ends there, in any way.
inline bool bounds_a_call(PointKind kind) {
  return is_entry_or_exit(kind) || kind == PointKind::thrown;
}

inline bool is_inner(PointKind kind) {
  return base::is_among(kind, {PointKind::loop, PointKind::mark});
}

inline bool is_in_function(PointKind kind) {
  return bounds_a_call(kind) || is_inner(kind);
}

struct ReturnSite {
  std::string text;
  int line = 0;
  bool operator==(const ReturnSite&) const = default;
};

struct Probe {
  PointKind kind = PointKind::entry;
  std::string label; ///< a loop's normalised text, or the user's name for a mark
  int line = 0;
  std::vector<Variable> variables;
  bool operator==(const Probe&) const = default;
};

/// An object that a function works on, whose fields also count as samples of its type.
struct ObjectUse {
  std::string type;
  Path address; ///< the variable that identifies the object
  Path prefix;  ///< of its fields' paths
  Origin origin = Origin::parameter;
  bool on_entry = false; ///< whether the type's invariants are due then
  bool on_exit = false;
  std::string alias; ///< the typedef that the function calls the type by
  /// It shows no fields: it is an integer, a `void *` or a pointer to an undefined struct.
  bool is_handle = false;
  uint8_t bits = 0; ///< of a handle that is an integer
  bool operator==(const ObjectUse&) const = default;
};

/// What a function's body shows, beyond what its variables say.
struct Footprint {
  bool is_known = false; ///< the instrumenter of trace format 1 did not work it out
  bool has_all_writes =
      false;                ///< they are few, and none is left to a function that is out of sight
  std::vector<Path> writes; ///< whether or not they are recorded
  std::vector<int64_t> results; ///< the constants that it returns or stores, and its characters
  /// What its assignments and returns suggest, in a spec's syntax: with the premise that the code
  /// gives, and without one where that cannot be written.
  std::vector<std::string> statements;
  std::vector<std::string> guesses;
  /// What its authors assert, in the same syntax: before it does anything, once it has done all,
  /// and anywhere else.
  std::vector<std::string> preconditions;
  std::vector<std::string> postconditions;
  std::vector<std::string> assertions;
  /// What it takes for granted, such as `p != NULL` where it follows `p` and never tests it: on
  /// every way through it, and on some.
  std::vector<std::string> needs;
  std::vector<std::string> assumptions;
  /// What assertions and guards anywhere say of the same fields. Inference fills this in.
  std::vector<std::string> hints;
  bool is_trivial = false; ///< a few statements, with no loop and no call of the program's own

  bool is_leaf = false; ///< no library can call the program's code for it either
  [[nodiscard]] bool is_accessor() const { return is_trivial && has_all_writes && writes.empty(); }
  bool operator==(const Footprint&) const = default;
};

struct FunctionSchema {
  std::string signature; ///< the qualified name and the parameters
  std::string file;
  bool file_local = false; ///< another file may have a function with the same signature
  /// Entry, exit and exit by exception, and then loops and marks. A linked type is described as a
  /// function whose only probe is its walk.
  std::vector<Probe> probes;
  std::vector<ReturnSite> sites;
  std::vector<std::string> conditions; ///< what the code branches on, in a spec's syntax
  std::vector<std::string> subscripts; ///< the elements that it names, in the same syntax
  std::vector<int64_t> constants;
  std::vector<ObjectUse> objects;
  /// Handles, and objects that it stores through a parameter. Only rules of order follow these.
  std::vector<ObjectUse> handles;
  Footprint footprint;
  bool operator==(const FunctionSchema&) const = default;
};

/// A stream remembers each scalar's last value in a slot, which a function's probes share.
struct Slots {
  std::vector<std::vector<uint16_t>> of_variables; ///< for each probe, of those not omitted
  size_t count = 0;
};
Slots slots_of(const FunctionSchema& schema);

std::string encode_schema(const FunctionSchema& schema);
/// Throws an Error that says what is wrong, but not where.
FunctionSchema decode_schema(std::string_view text);

} // namespace tacit::trace
