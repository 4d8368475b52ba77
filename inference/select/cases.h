#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Merges `a ==> c` and `!a ==> c` into `c`, and likewise under a premise that both share.
void join_cases(PointFindings& point);

} // namespace tacit::inference
