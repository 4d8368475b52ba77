// A sequence is a test as the library sees it: calls whose arguments are literals and earlier
// results.
#pragma once

#include "api/model/interface.h"

#include <span>

namespace tacit::api {

using CallIndex = uint32_t;
inline constexpr CallIndex no_call = UINT32_MAX;

struct Argument {
  /// An integer, the bits of a double, the index of the item that a token points to, or what a
  /// callback returns.
  int64_t number = 0;
  std::string bytes; ///< of an array or a string
  bool is_null = false;
  bool is_unterminated = false; ///< a text with a length, after which no byte may be read
  bool is_consumed = false;     ///< the call frees the object, or takes ownership of it
  CallIndex object = no_call;   ///< the call whose product it is
  /// In a loop: the call whose product from the previous iteration replaces it.
  CallIndex carried = no_call;

  bool operator==(const Argument&) const = default;
};

struct Call {
  uint32_t operation = 0;
  std::vector<Argument> arguments;
  uint32_t iterations = 0; ///< adjacent calls with the same count, other than 0, form one loop
  uint32_t failing_allocation = 0; ///< which of its allocations fails, from 1; 0 if none does

  bool operator==(const Call&) const = default;
};

using Sequence = std::vector<Call>;

/// The number of the caller's items that tokens point to.
inline constexpr int64_t item_count = 8;
/// No allocation is failed in a call that makes more than this, since each failure must also be
/// tried on the base.
inline constexpr uint32_t max_failable_allocations = 64;
inline constexpr size_t max_array_bytes = size_t{1} << 18U;

/// Whether each call has an argument for each parameter, and takes objects only from earlier calls
/// that have a product.
bool is_well_formed(const Sequence& sequence, const Interface& interface);

/// The number of calls from `first` to the end of its loop, or 1 if it is not in a loop.
size_t loop_size(const Sequence& sequence, size_t first);
/// Erases those calls, and the calls that depend on their products. Returns the new index of each
/// call.
std::vector<CallIndex> erase_calls(Sequence& sequence, std::vector<bool> is_doomed);
/// Appends the `wanted` calls, with all the calls that they depend on. Returns the new index of
/// each.
std::map<CallIndex, CallIndex> append_calls(Sequence& to, const Sequence& from,
                                            std::span<const CallIndex> wanted);
/// Repairs a sequence after a mutation: its lengths, the ranges of its numbers, and its loops.
void normalize(Sequence& sequence, const Interface& interface);
uint64_t hash_of(const Sequence& sequence);
/// A measure of its size: its calls with all their iterations, and the words of its texts.
size_t steps_in(const Sequence& sequence);

/// The parameter's literal with that index, as an argument.
Argument literal_at(const Value& parameter, size_t index);
/// Whether the call may write to the array, so that its contents are compared afterwards.
bool is_output_array(const Value& parameter, const Argument& argument);
/// These convert between a number as an Argument holds it and its bytes in memory.
int64_t number_from_memory(uint64_t word, const Value& value);
uint64_t number_in_memory(int64_t number, const Value& value);
/// How many elements a variable for the argument needs, including a text's terminator.
size_t capacity_of(const Value& parameter, const Argument& argument);

/// A part of a text that repeats one unit many times.
struct Repetition {
  size_t begin = 0;
  size_t unit = 0;
  size_t count = 0;
};
inline constexpr size_t fewest_repeated_units = 24;
/// The first repetition that is long enough to be worth writing as a loop.
std::optional<Repetition> find_repetition(std::string_view text);

} // namespace tacit::api
