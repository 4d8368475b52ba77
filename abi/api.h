// What a program that was built with --tacit-fuzz tells of its interface and of the calls to it.
#pragma once

#include <cstdint>

namespace tacit::abi {

inline constexpr const char* api_symbol = "__tacit_add_api";
/// Holds a program's link command, after its size in 4 bytes.
inline constexpr const char* link_symbol = "__tacit_link_command";
/// A folder. Each process leaves its calls there, and each program its description.
inline constexpr const char* call_log_variable = "TACIT_CALL_LOG";
/// Is set in a build for `compare --api`, to OLD=NEW for -fmacro-prefix-map: so two versions at two
/// paths of one length have one __FILE__. Such a build has no sanitizer that replaces the heap.
inline constexpr const char* prefix_map_variable = "TACIT_PREFIX_MAP";
inline constexpr const char* calls_suffix = ".calls";
inline constexpr const char* blocks_suffix = ".blocks"; ///< the hashes of those that it ran
inline constexpr const char* program_suffix = ".program";

/// How to log a parameter or a result. Its *word* is its value if that is a number or a pointer,
/// and else its address.
struct Reading {
  enum class Form : uint8_t {
    word,
    bytes,       ///< so many at the word
    terminated,  ///< elements of that size, up to one that is 0
    counted,     ///< as many elements as the parameter `length` says
    string,      ///< std::string
    string_view, ///< std::string_view
    output,      ///< the pointer that the call leaves at the word
    constructed, ///< as `bytes`, once the call is over
  };
  Form form = Form::word;
  uint8_t length = 0;
  uint8_t word_bytes = 0; ///< of a result; 0 if its word is its address
  uint32_t bytes = 0;
};

inline constexpr unsigned max_api_parameters = 24;

/// Is followed by a Reading for each parameter, with `this`, and then one for the result.
struct ApiFunction {
  uint64_t id;
  uint64_t parameters;
};

/// One for each object file. Its functions are null until the runtime has a use for them.
struct ApiModule {
  /// Returns whether the call is logged, and so needs `leave`.
  uint64_t (*enter)(const ApiFunction*, const uint64_t* words, const void* frame,
                    const void* caller);
  void (*leave)(const void* result);
  /// The library has handed this to its own allocator.
  void (*release)(const void* object);
  ApiModule* next;
  const char* description; ///< see trace/api/unit.h
  uint64_t description_bytes;
};

/// A log has one of these for each call, and then a LoggedValue for each parameter and the result.
struct LoggedCall {
  uint64_t function;
  uint32_t values;
  uint32_t has_returned;
};

/// Is followed by its bytes.
struct LoggedValue {
  uint64_t word;
  uint64_t bytes;
};

} // namespace tacit::abi
