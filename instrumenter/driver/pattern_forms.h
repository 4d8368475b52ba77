// Rejects patterns that could never match, since a mistyped exclusion would silently leak a secret.
// Each check throws an Error that says what is wrong; the caller adds where.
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
/// A file's name may contain any character, so the files in `folder` decide whether a pattern is a
/// mistaken list of several.
void check_file_pattern(std::string_view pattern, const std::filesystem::path& folder);

} // namespace tacit::instrumenter
