#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Leaves the spec a few lines for each function, and each function its best. Types keep what is
/// enforced, and points whose code is not known keep all.
void limit_length(Points& points);

} // namespace tacit::inference
