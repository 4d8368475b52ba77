#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Cuts the spec to a few lines per function on average, keeping each function's best. A type keeps
/// all its enforced lines, and a point whose code is not known keeps all its lines.
void limit_length(Points& points);

} // namespace tacit::inference
