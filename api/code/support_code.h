// The support code that generated stubs and tests carry with them. All of it is valid C and valid
// C++.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// The definitions of the support functions and data that the code uses, directly or indirectly.
std::string support_code_for(std::string_view code);

/// Includes the standard headers that the code needs.
std::string standard_includes_for(std::string_view code, bool is_cxx);

/// Includes a public header as the tests do. `with_earlier` also repeats the includes that come
/// before it there, which only a few headers need.
std::string include_directives(const trace::ApiHeader& header, bool with_earlier);

/// A callback for that parameter, which logs its arguments and returns `result`. One that compares
/// or hashes the caller's items does so by their numbers.
std::string callback_source(const Value& parameter, const trace::ApiType& type,
                            const std::string& name, int64_t result);

/// The definition of a class that tacit derives from an abstract one, whose methods log their
/// arguments. Empty for any other type.
std::string derived_class_source(const std::string& name, const Interface& interface);

} // namespace tacit::api
