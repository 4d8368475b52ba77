// A test, as the library sees it: calls whose arguments are literals and earlier results.
#pragma once

#include "api/model/interface.h"

#include <span>

namespace tacit::api {

using CallIndex = uint32_t;
inline constexpr CallIndex no_call = UINT32_MAX;

struct Argument {
  /// An integer, the bits of a double, which of the caller's items a token is, or what a callback
  /// returns.
  int64_t number = 0;
  std::string bytes; ///< of an array or a string
  bool is_null = false;
  bool is_unterminated = false; ///< a text with a length, after which no byte may be read
  bool is_consumed = false;     ///< the call ends the object, as far as the caller is concerned
  CallIndex object = no_call;   ///< the call whose product it is
  CallIndex carried = no_call;  ///< in a loop, the call whose product of the lap before replaces it

  bool operator==(const Argument&) const = default;
};

struct Call {
  uint32_t operation = 0;
  std::vector<Argument> arguments;
  uint32_t laps = 0;               ///< neighbours with the same number, other than 0, are one loop
  uint32_t failing_allocation = 0; ///< of those that it asks for, from 1; 0 if none fails

  bool operator==(const Call&) const = default;
};

using Sequence = std::vector<Call>;

/// The number of the caller's items that tokens point to.
inline constexpr int64_t item_count = 8;
/// A call that asks for more has none of them fail, since each failure must be tried on the base.
inline constexpr uint32_t max_failable_allocations = 64;
inline constexpr size_t max_array_bytes = size_t{1} << 18U;

/// The calls from `first` to the end of its loop; one if it is in none.
size_t loop_size(const Sequence& sequence, size_t first);
/// Also removes the calls that need their products. Returns where each call went.
std::vector<CallIndex> erase_calls(Sequence& sequence, std::vector<bool> is_doomed);
/// Appends those calls, with all whose products they need. Returns where each went.
std::map<CallIndex, CallIndex> append_calls(Sequence& to, const Sequence& from,
                                            std::span<const CallIndex> wanted);
/// Restores what an edit may have broken: lengths, ranges of numbers, and loops.
void normalize(Sequence& sequence, const Interface& interface);
uint64_t hash_of(const Sequence& sequence);
/// A measure of its size: its calls with all their laps, and the words of its texts.
size_t steps_in(const Sequence& sequence);

/// The argument that the parameter has in that one of its literals.
Argument literal_at(const Value& parameter, size_t index);
/// Whether the call may write to it, so that it is looked at afterwards.
bool is_output_array(const Value& parameter, const Argument& argument);
/// Between a number as an Argument has it, and its bytes in memory.
int64_t number_from_memory(uint64_t word, const Value& value);
uint64_t number_in_memory(int64_t number, const Value& value);
/// How many elements a variable for the argument has, with any that end a text.
size_t room_of(const Value& parameter, const Argument& argument);

/// A piece of a text that is one unit many times.
struct Repetition {
  size_t begin = 0;
  size_t unit = 0;
  size_t count = 0;
};
inline constexpr size_t fewest_repeated_units = 24;
/// The first one that is long enough to be worth a loop.
std::optional<Repetition> find_repetition(std::string_view text);

} // namespace tacit::api
