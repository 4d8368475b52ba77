// What instrumented code tells the runtime of linked objects: how each type is laid out, what a
// sample of it holds, and which types a function is at work on. docs/objects.md has the idea.
#pragma once

#include "abi/probes.h"

namespace tacit::abi {

struct LinkedType;

/// Each type is hashed to one bit. Where two share a bit, work on one only hides the other.
struct TypeSet {
  static constexpr unsigned capacity = 256;
  std::array<uint64_t, capacity / 64> words;

  void add(uint32_t bit) { words[bit / 64] |= uint64_t{1} << bit % 64; }
  [[nodiscard]] bool has(uint32_t bit) const { return (words[bit / 64] >> bit % 64 & 1U) != 0; }
  [[nodiscard]] bool empty() const { return (words[0] | words[1] | words[2] | words[3]) == 0; }

  TypeSet operator|(const TypeSet& other) const {
    return {{words[0] | other.words[0], words[1] | other.words[1], words[2] | other.words[2],
             words[3] | other.words[3]}};
  }
  TypeSet operator&(const TypeSet& other) const {
    return {{words[0] & other.words[0], words[1] & other.words[1], words[2] & other.words[2],
             words[3] & other.words[3]}};
  }
  TypeSet operator~() const { return {{~words[0], ~words[1], ~words[2], ~words[3]}}; }
};

enum class FieldKind : uint8_t {
  unsigned_integer,
  signed_integer,
  real,
  pointer, ///< which is not followed
  link,    ///< a pointer to a linked object
  part,    ///< a linked object in place
  array,   ///< `count` elements in place
  range,   ///< a pointer to elements, with the pointer to their end at offset `count`
  block,   ///< a pointer to a heap block of elements
};

struct FieldLayout {
  uint32_t offset = 0;
  uint32_t count = 0;
  uint32_t stride = 0; ///< from one element to the next
  FieldKind kind = FieldKind::unsigned_integer;
  uint8_t width = 0; ///< in bytes; of elements, 0 if they are objects and not links
  uint8_t first_bit = 0;
  uint8_t bits = 0; ///< of a bit-field; otherwise 0
};

struct LinkedField {
  const char* name;
  const LinkedType* target;
  FieldLayout layout;
};

/// What a sample says of an object. `start` is one of its fields; `first`, `second` and `field` are
/// fields of the type that `start` leads to.
enum class Measure : uint8_t {
  field,    ///< `field` of the object at `start`
  valid,    ///< whether `start` is null or leads to a live object
  incoming, ///< how many objects have this one as their `first`, or as any link
  acyclic,  ///< whether every way along `first` and `second` ends
  ring,     ///< whether `first` leads round to the object again
  nodes,    ///< how many objects there are from `start`, along `first` and `second`
  last,     ///< `field` of the last object from `start`, along `first`
};

struct Column {
  /// As `start`, the object itself. As `field`, an object's address.
  static constexpr uint8_t none = UINT8_MAX;

  Measure measure = Measure::field;
  uint8_t start = none;
  uint8_t first = none;
  uint8_t second = none;
  uint8_t field = none;
};

/// How sure it is that a fault which a sample shows was made by the call that has just ended.
enum class Blame : uint8_t {
  this_call,
  near,    ///< only for the links around the object, since whole chains were not always followed
  far,     ///< the object was not always reached
  earlier, ///< the call wrote to no object
};

/// Empty if the call is to blame. `follows_chain` says that the line has a measure of a whole
/// chain.
inline const char* doubt_about(Blame blame, bool follows_chain) {
  if (blame == Blame::earlier) {
    return "before this call, which changed no object";
  }
  return blame == Blame::far || (blame == Blame::near && follows_chain)
             ? "in this call or an earlier one, since the objects are too many to walk each time"
             : "";
}

/// The frame of an object's probe, and what its compiled-in checks read.
struct ObjectSample {
  static constexpr uint32_t max_columns = 320;
  static constexpr uint32_t max_path_bytes = 160;

  std::array<uint64_t, max_columns> values; ///< each widened to 64 bits, or paint if it is missing
  uint64_t blame;
  std::array<char, max_path_bytes> path; ///< from the call's variables to the object
};

struct LinkedType {
  const char* name;
  const LinkedField* fields;
  const Column* columns;
  /// With probes: a description whose only probe reads an ObjectSample.
  const Function* description;
  FunctionNumber* number;
  /// With checks: null if the spec has no line on the type. It hands `visit` back with a violation.
  void (*check)(const ObjectSample* sample, const void* visit);
  uint32_t field_count;
  uint32_t column_count;
  uint32_t bytes; ///< up to the end of its last field
  uint32_t bit;   ///< in a TypeSet
};

/// A parameter, a global, `this` or the result, which leads to an object.
struct Anchor {
  const char* name;   ///< of the object's address: `*head`
  const char* prefix; ///< of its fields: `(*head)->`
  const LinkedType* type;
  uint32_t offset;      ///< in the function's frame
  uint8_t indirections; ///< pointers from there to the object
  bool is_copy;         ///< the object was passed by value, so only what it leads to is a sample
  bool is_argument;     ///< the frame holds a pointer that was passed, which may have been freed
};

/// What one function does to linked objects.
struct Work {
  TypeSet holds;  ///< while it runs, the invariants of these types may be broken
  TypeSet writes; ///< its own body may change a field of these
  const Anchor* anchors;
  const LinkedType* const* types; ///< all that the anchors lead to
  const char* file;               ///< these three are only for compiled-in checks
  const char* place;
  uint32_t line;
  uint16_t anchor_count;
  uint16_t type_count;
};

} // namespace tacit::abi
