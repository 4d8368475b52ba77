// Recognises the lines that held only because of what the tests happened to do.
#pragma once

#include "inference/search/line_facts.h"

namespace tacit::inference {

/// Why the line describes the tests rather than the code, however well the runs support it. Empty
/// if there is no such reason.
std::string_view why_excluded(const LineFacts& line);

} // namespace tacit::inference
