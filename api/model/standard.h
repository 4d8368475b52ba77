// What the C and C++ libraries add to an interface: streams, strings, files and `free`.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// These two are written into a test that uses them: see api/code/support_code.h.
inline constexpr std::string_view file_maker = "test_file_with";
inline constexpr std::string_view file_reader = "test_text_of";

/// Whether it is the C library's `free`.
bool is_free(const Operation& operation);

/// Adds them only for the types that the library uses.
void add_standard_operations(Interface& interface);

} // namespace tacit::api
