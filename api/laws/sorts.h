// How a law sees a function: what may go into each parameter, and what a call of it stands for.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// The types that a law tells apart. A text is any array, and an item is the caller's `void *`.
enum class Sort : uint8_t { nothing, number, text, item, object, null };

struct Typed {
  Sort sort = Sort::nothing;
  const Value* value = nullptr; ///< null for a literal, or for what an operator gives
};

/// The bytes that a call may write to a buffer. More than that counts as not seen.
inline constexpr size_t output_room = 4096;

/// `nothing` if a law cannot give it a value.
Sort sort_of_parameter(const Value& parameter);
/// As a `for` declares a variable of it.
std::string declared_type(const Value& parameter);
bool can_pass(const Typed& argument, const Value& parameter, const Interface& interface);

/// The array whose length that parameter is, if any.
std::optional<size_t> array_measured_by(const Operation& operation, size_t parameter);
/// Whether it points to the size of the buffer before it, which the call reads and then sets.
bool is_size_cell(const Operation& operation, size_t parameter);
bool is_output_stream(const Value& parameter);
/// Whether `_` can stand there.
bool can_leave_blank(const Operation& operation, size_t parameter);

/// The blank parameter whose output a call stands for. Nothing if it stands for its result.
std::optional<size_t> output_of(const Operation& operation, const std::vector<bool>& is_blank);
Typed value_of_call(const Operation& operation, std::optional<size_t> output);

/// What says how much a call has written to a buffer.
enum class Extent : uint8_t {
  cell,
  terminator,
  result, ///< if that is positive, and else the last byte that is not 0
  last_byte,
};
Extent extent_of(const Operation& operation, size_t output);
size_t room_for(const Value& output);

} // namespace tacit::api
