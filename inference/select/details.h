#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Sets `is_detail`, `asserted` and `is_guarded` in each finding. Call it before `combine_lines`.
void mark_details(Points& points);

} // namespace tacit::inference
