// The functions and data that stubs and tests bring along. All are valid C and valid C++.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// The definitions of those helpers that the code names, directly or not.
std::string helpers_for(std::string_view code);

/// Includes the standard headers that the code needs.
std::string standard_includes_for(std::string_view code, bool is_cxx);

/// Includes a public header as the tests do. Only few need the `earlier` headers that those have.
std::string include_directives(const trace::ApiHeader& header, bool with_earlier);

/// A function for that parameter, which notes what it is told and returns `result`. One that
/// compares or hashes the caller's items does so by their numbers.
std::string callback_source(const Value& parameter, const trace::ApiType& type,
                            const std::string& name, int64_t result);

/// The definition of a class that tacit derives, whose methods note what they are told. Empty for
/// any other type.
std::string derived_class_source(const std::string& name, const Interface& interface);

} // namespace tacit::api
