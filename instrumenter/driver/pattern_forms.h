// Tells a pattern that could never match from one that just has not matched yet. A secret would
// leak through the first in silence. Each check throws an Error that says what is wrong, but not
// where.
#pragma once

#include <filesystem>
#include <string_view>

namespace tacit::instrumenter {

/// A value of exclude-variable: `PATH`, or `PATH in FUNCTION`.
struct VariablePattern {
  std::string_view path;
  std::string_view function;
};
VariablePattern split_variable_pattern(std::string_view pattern);

void check_variable_pattern(std::string_view pattern);
void check_function_pattern(std::string_view pattern);
/// A file's name may hold anything, so the files in `folder` decide what is a list.
void check_file_pattern(std::string_view pattern, const std::filesystem::path& folder);

} // namespace tacit::instrumenter
