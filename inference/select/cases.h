#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Makes `c` of `a ==> c` and `!a ==> c`, and likewise under a premise that both share.
void join_cases(PointFindings& point);

} // namespace tacit::inference
