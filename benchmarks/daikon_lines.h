// Translates the lines that Daikon prints into a spec's syntax.
#pragma once

#include <optional>
#include <string>

namespace tacit {

/// Such a line is true of one build only.
bool fixes_an_address(const std::string& line);

/// The line with each variable and number replaced by a letter, to count lines by kind.
std::string kind_of_line(const std::string& line);

/// A line of a form that is not known comes back as it is, and then does not parse.
std::string translate_daikon_line(const std::string& line);

} // namespace tacit
