// Values as C and C++ source. Whatever bytes a text has, it stays one string.
#pragma once

#include "api/model/usage.h"

namespace tacit::api {

/// Of ASCII only, and over several lines if it is long.
std::string string_literal(std::string_view bytes);

/// `number` is as an Argument has it. A constant or a set of flags gets its names. With
/// `is_typed`, the expression has just the value's type, for the sake of overloads.
std::string number_literal(int64_t number, const Value& value, const Interface& interface,
                           const ParameterUsage& usage = {}, bool is_typed = false);

/// The elements of an array of numbers, without braces.
std::vector<std::string> element_literals(std::string_view bytes, const Value& array,
                                          const Interface& interface);

/// For a comment, which it cannot end.
std::string comment_text(std::string_view text);

} // namespace tacit::api
