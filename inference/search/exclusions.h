#pragma once

#include "inference/search/line_facts.h"

namespace tacit::inference {

/// Why the line says nothing of the code, however well the runs support it. Empty if it may.
std::string_view why_excluded(const LineFacts& line);

} // namespace tacit::inference
