// What a program that was built with --tacit-mutants, the runtime and `tacit mutate` agree on.
#pragma once

#include <cstdint>

namespace tacit::abi {

inline constexpr const char* mutants_begin_symbol = "__tacit_mutants_begin";
inline constexpr const char* mutants_end_symbol = "__tacit_mutants_end";

/// The id of the mutant to run, in hex.
inline constexpr const char* mutant_variable = "TACIT_MUTANT";
/// A folder in which each process describes itself: see runtime/mutants.cc.
inline constexpr const char* mutant_log_variable = "TACIT_MUTANT_LOG";

/// What the descriptions begin with. It changes whenever their form does.
inline constexpr const char* mutants_signature = "tacit mutants 2\n";

/// Those of one object file. Several may have a mutant with one id: it is one edit of a header.
/// Where their replacements differ, the longest is right for all, since it keeps side effects and
/// parentheses that only some need.
struct Mutants {
  uint64_t chosen; ///< its number plus one, or 0
  uint64_t count;
  const uint64_t* ids;
  uint8_t* infected; ///< set where a mutant would have done something else
  /// For each mutant: its file, function, kind, change, original text and replacement, each sized,
  /// and its line and column.
  const char* descriptions;
  uint64_t description_bytes;
  uint64_t hash; ///< changes with the code
};

} // namespace tacit::abi
