#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Leaves the spec a few lines for each function, and each function its best. Points whose code is
/// not known keep all of theirs.
void limit_length(Points& points);

} // namespace tacit::inference
