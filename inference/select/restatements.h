#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Sets `restates` and `asserted` in each finding. Call it before findings are folded into lines.
void mark_restatements(Points& points);

} // namespace tacit::inference
