// How the plugin describes code and types to the runtime, in a build for `tacit compare`.
#pragma once

#include "abi/probes.h"

#include <compare>
#include <cstdint>

namespace tacit::abi {

/// The hash of a name. Its lowest byte is 0, and the catalogue has its text.
using Name = uint64_t;

enum class Role : uint8_t {
  library, ///< a call into it from other code crosses the interface
  program, ///< the file of a product's `main`
  test,
};

enum class Shape : uint8_t {
  unknown,
  integer,
  real,
  enumeration, ///< its members are the enumerators
  pointer,     ///< to `element`
  array,       ///< `count` of `element`; 0 if it is flexible
  record,
  raw,  ///< a union
  file, ///< the C library's FILE

  // Those of the C++ library. `offset` and `other` are the places of the fields that are named.
  wrapper,      ///< an `element`
  optional,     ///< an `element`, and a flag
  variant,      ///< the number of its member, of `count` bytes
  counted,      ///< a pointer, and a length
  ranged,       ///< a pointer, and its end
  short_string, ///< libc++'s string
  old_string,   ///< libstdc++'s string that counts references
  bits,         ///< vector<bool>: a pointer, and an iterator or libc++'s length
  list,         ///< the first node, whose element is at `count`
  forward_list, ///< as list, and ends with null
  tree,         ///< the root, and the number of nodes
  hash_table,   ///< as forward_list, in no order
  deque,
  stream, ///< the pointer to its buffer, from the start of its virtual base
};

struct ObservedType {
  Name name;
  Name header; ///< the file that defines it
  uint32_t bytes;
  uint32_t element;
  uint32_t count;
  uint32_t offset;
  uint32_t other;
  uint32_t first_member;
  uint32_t member_count;
  Shape shape;
  bool is_signed : 1;
  bool is_byte : 1;
  bool is_text : 1;      ///< a character, of any width
  bool is_read_only : 1; ///< a pointer to const
  bool is_systems : 1;   ///< a record of the system's libraries
  bool hides_state : 1;  ///< a record with more to it than its members
  bool is_unordered : 1; ///< a tree whose keys are addresses
  bool is_libcxx : 1;
  bool is_trivial; ///< a record whose bytes may be copied and dropped
};

/// A field, a base, an enumerator, a parameter or a result.
struct Member {
  static constexpr uint16_t no_length = UINT16_MAX;

  /// 0 for a base and a parameter. A result has one if its length was derived from the code.
  Name name;
  /// A field's offset in bits, or an enumerator's value. Of a parameter, a hash that tells it from
  /// the others, and outlasts a change of those.
  uint64_t place;
  uint32_t type;
  uint16_t length;  ///< the sibling that says how many elements it points to
  uint8_t bit_size; ///< of a bit-field
  bool is_in_frame; ///< a parameter whose word of the frame is its value, and not its address
};

struct ObservedFunction {
  Name name;   ///< without parameters and template arguments, so that it outlasts their change
  Name entity; ///< of its definition in the catalogue
  Name header; ///< the file that first declares it
  Name symbol;
  uint32_t first_member; ///< its parameters, with `this`, and then its result
  uint32_t parameter_count;
  uint32_t signature; ///< a hash of how its parameters are read
  uint32_t stub;      ///< 1 for the first; 0 unless it may be an observer
  Role role;
  bool is_public : 1;
  bool is_constructor : 1;
  bool is_disposal : 1;     ///< by its name, for an object that goes back to a pool
  bool is_unobservable : 1; ///< a callback whose calls show nothing, such as a comparison
  bool allocates : 1;       ///< a callback that gives memory
  bool sets_errno : 1;
  bool uses_globals : 1;
};

/// A function that writes nothing that outlasts it, provided that its callees do not.
struct PureFunction {
  Name symbol;
  uint32_t first_callee;
  uint32_t callee_count;
};

/// Calls an observer. `result` has room for `max_result_bytes`.
using Stub = void (*)(void* object, uint64_t index, void* result);
inline constexpr unsigned max_result_bytes = 64;

/// A public function that takes a constant object, and may allocate, print or be virtual.
struct ForkedObserver {
  /// What it prints to, which its stub takes in place of an index.
  enum class Stream : uint8_t { none, file, libstdcxx, libcxx };

  Name name; ///< of the call, with the arguments that are made up for it
  Name function;
  Name header;
  Name type;
  Name symbol; ///< if it can be asked in the process itself, provided that it writes nothing
  uint32_t result;
  uint32_t stub; ///< 0 for the first
  Stream stream;
};

/// One that the library defines, that a header declares, and that is not constant.
struct PublicVariable {
  Name name;
  Name header;
  uint32_t type;
};

/// The code uses that member of the union in `field` where its sibling `tag` has that value.
struct UnionCase {
  Name field;
  Name tag;
  uint64_t value;
  Name member;

  auto operator<=>(const UnionCase&) const = default;
};

struct ObservedModule;

/// The runtime's own. The instances of a template share one, as do the copies of an inline
/// function.
struct FunctionState {
  Name entity;
  bool is_suspect;
  bool has_run_unseen;
  uint32_t test; ///< the last that it ran in, from 1
  uint64_t call; ///< of a suspect, the last at the interface that it ran in
  uint64_t work;
  FunctionState* ran_before;
};

/// The runtime fills this in, for each function, when its file is loaded.
struct FunctionSlot {
  const ObservedFunction* function;
  const ObservedModule* module;
  FunctionState* state;
};

/// A loop reports its iterations this often, so that one without end is seen.
inline constexpr uint64_t iterations_per_report = uint64_t{1} << 16U;

/// Each executable and shared library has one of these. Its functions do nothing at first.
struct Hooks {
  /// `frame` has a word for each parameter. Returns the number of the open calls before this one.
  uint64_t (*enter)(const FunctionSlot*, const uint64_t* frame);
  void (*leave)(const FunctionSlot*, uint64_t level, uint64_t iterations, const void* result);
  void (*iterations)(uint64_t iterations);
  uint64_t (*level)();
  /// A `catch` or a `setjmp` goes on at that level. `exception` is an _Unwind_Exception, or null.
  void (*resume)(uint64_t level, const void* exception);
  /// A function that writes nothing is about to throw or to abort.
  void (*gives_up)();
  /// The only hook of a function that the settings leave out.
  void (*enter_excluded)(const FunctionSlot*);
};
inline constexpr const char* hooks_symbol = "__tacit_hooks";

template <typename Item>
struct Items {
  Item* items;
  uint64_t count;

  [[nodiscard]] Item* begin() const { return items; }
  [[nodiscard]] Item* end() const { return items + count; }
  Item& operator[](uint64_t index) const { return items[index]; }
};

struct ObservedModule {
  Hooks* hooks;
  Items<FunctionSlot> slots;
  Items<const ObservedFunction> functions;
  Items<const ObservedType> types;
  Items<const Member> members;
  Items<const PureFunction> pure_functions;
  Items<const Name> callees;
  Items<const Stub> stubs;
  Items<const Member> thrown; ///< types, by the names that their type_info has
  /// Of a test's or a program's file: the headers, functions and fields that it names.
  Items<const Name> named;
  Items<const ForkedObserver> forked_observers;
  Items<const UnionCase> union_cases;
  Items<const PublicVariable> variables;
  const void* const* variable_addresses;
  const Catalogue* catalogue; ///< see trace/model/entities.h
};

} // namespace tacit::abi
