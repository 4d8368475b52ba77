// Writes values as C and C++ literals. No bytes in a text can end its string early.
#pragma once

#include "api/model/usage.h"

namespace tacit::api {

/// The literal is plain ASCII, and spans several lines if it is long.
std::string string_literal(std::string_view bytes);

/// `number` is encoded as in an Argument. A constant or a set of flags is written by name. With
/// `is_typed`, the expression has exactly the value's type, so that it selects the right overload.
std::string number_literal(int64_t number, const Value& value, const Interface& interface,
                           const ParameterUsage& usage = {}, bool is_typed = false);

/// The elements of an array of numbers, without braces.
std::vector<std::string> element_literals(std::string_view bytes, const Value& array,
                                          const Interface& interface);

/// Makes the text safe to put within a comment.
std::string comment_text(std::string_view text);

} // namespace tacit::api
