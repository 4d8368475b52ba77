// Standard output, and notes on standard error.
#pragma once

#include <string>

namespace tacit::cli {

/// Throws an Error if the text cannot all be written.
void write_output(std::string_view text);
/// Never fails: a full disk under standard error must not change an exit status.
void note(const std::string& text);

} // namespace tacit::cli
