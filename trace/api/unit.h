// What an object file that was built with --tacit-fuzz knows of the library's interface.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tacit::trace {

/// A parameter or a result.
struct ApiValue {
  enum class Kind : uint8_t {
    nothing,
    boolean,
    integer,
    real,
    enumeration,
    array,  ///< a pointer or a reference to numbers or characters
    string, ///< a class of the C++ library that holds characters
    token,  ///< a pointer to void, which stands for the caller's own data
    object,
    callback,
  };
  enum class Passing : uint8_t { value, pointer, reference, moved, output };

  Kind kind = Kind::nothing;
  Passing passing = Passing::value;
  std::string name;
  /// The type as source spells it, without the pointer or reference. For an array, that of its
  /// elements.
  std::string type;
  uint32_t bytes = 0;  ///< of that type; 0 if it is incomplete
  uint32_t count = 0;  ///< an array's declared size, or an integer's only allowed value
  int32_t length = -1; ///< the parameter that says how many elements an array has
  bool is_signed = false;
  bool is_const = false;
  bool is_text = false;            ///< its elements are characters, or void
  bool is_real = false;            ///< its elements are
  bool is_tested_for_null = false; ///< by the function's definition, which may be in another file
  std::set<std::string> constants; ///< the named constants that tests pass for it
  /// The literals that the tests pass for it, in calls of a variadic function. A number is its 8
  /// bytes.
  std::vector<std::string> literals;
  bool is_pinned = false; ///< it must be one of `literals`, or null if there are none

  [[nodiscard]] bool is_number() const {
    return kind >= Kind::boolean && kind <= Kind::enumeration;
  }
};

/// Anything that a user can do in one expression.
struct ApiOperation {
  enum class Form : uint8_t {
    function,
    method,
    conversion,
    constructor,
    declaration, ///< of an object, with zeros or by its implicit constructor
    getter,
    setter,
  };

  uint64_t id = 0; ///< the same in each version that has this signature
  Form form = Form::function;
  std::string name;                 ///< for people, and with its scopes
  std::string callee;               ///< what source puts before the arguments
  std::string header;               ///< empty for what the standard library offers
  std::vector<ApiValue> parameters; ///< with `this`, unless it is a constructor
  ApiValue result;
  uint32_t required = 0;         ///< how many parameters have no default
  uint32_t offset = 0;           ///< of a field
  bool has_mutable_twin = false; ///< it is const, and an overload differs only in that
  bool is_named = false;         ///< a test reads or writes this field
  bool is_instance = false;      ///< of a template
  bool is_variadic = false;
  /// If it stands for the calls of a variadic function with certain types, that function's id. Its
  /// `required` parameters are then the declared ones.
  uint64_t variadic_id = 0;
  std::string obstacle; ///< why it cannot be called, if so
};

struct ApiType {
  std::string header;      ///< the header that defines it; empty for none, or for a system header
  bool is_trivial = false; ///< its bytes may be copied and dropped
  std::vector<std::string> bases;
  std::vector<std::pair<std::string, int64_t>> enumerators;
  /// For a callback: its parameters, and in `signature` their types as source spells them. The
  /// result is last in both.
  std::vector<ApiValue> parameters;
  std::vector<std::string> signature;
  /// For a class that tacit derives: each pure virtual method's name and qualifiers, and its type
  /// as a callback.
  struct Override {
    std::string name;
    std::string qualifiers;
    std::string callback;
  };
  std::vector<Override> overrides;
};

struct ApiHeader {
  std::string spelling; ///< as after `#include`, for the first file that includes it
  std::string folder;   ///< in which that is found
  std::string includer; ///< empty if that is a test
  /// What the including file has before it: the macros that it defines, and the system headers.
  std::set<std::string> switches;
  std::vector<std::string> earlier_includes;
  std::set<std::string> opaque_types; ///< that it declares, and leaves incomplete
};

/// A function whose blocks are counted.
struct ApiDefinition {
  std::string name;
  std::string file;
  int32_t line = 0;
  uint64_t code = 0;        ///< a hash of its body
  uint64_t first_block = 0; ///< the hash of its first block
  uint64_t id = 0;          ///< of its operation, if a header offers it
  uint32_t null_tests = 0;  ///< a bit for each parameter that it compares with null, from the last
};

/// Where a compiler ran, and with what.
struct BuildCommand {
  std::string folder;
  std::vector<std::string> words;
};

struct ApiUnit {
  std::vector<ApiDefinition> definitions;
  // Only a test or a program has the rest.
  BuildCommand command; ///< without its files
  bool is_cxx = false;
  std::vector<std::pair<std::string, ApiHeader>> headers; ///< by real path, as they are included
  std::vector<ApiOperation> operations;
  std::map<std::string, ApiType> types;
  std::map<std::string, int64_t> constants;
  /// For each variadic call in its source: the function's id, and the arguments from the last
  /// declared one on.
  std::vector<std::pair<uint64_t, std::vector<ApiValue>>> variadic_calls;
};

std::string encode_unit(const ApiUnit& unit);
ApiUnit decode_unit(std::string_view bytes);
std::string encode_command(const BuildCommand& command);
BuildCommand decode_command(std::string_view bytes);

} // namespace tacit::trace
