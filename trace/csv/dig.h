// The traces of DIG, which have a table for each location: a header such as `vtrace1; I x; I y`,
// and rows such as `vtrace1; 3; 4`, in any order. An `array A` has cells such as `[1, 2]`.
#pragma once

#include "trace/csv/cells.h"

namespace tacit::trace {

bool is_dig_trace(std::string_view text);
/// By location. `path` is for messages.
std::map<std::string, Csv> split_dig_trace(std::string_view text, const std::string& path);

} // namespace tacit::trace
