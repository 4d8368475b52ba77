// Tells the inputs of runs apart, as far as that can be done without reading what is theirs to
// read.
#pragma once

#include <string>
#include <string_view>

namespace tacit::trace {

/// A Run::input, from what `process` said of its standard input: see abi::StandardInput.
std::string identify_input(std::string_view described, int process);

} // namespace tacit::trace
