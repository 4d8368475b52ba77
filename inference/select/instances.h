#pragma once

#include "inference/evidence/evidence.h"
#include "inference/search/search.h"

namespace tacit::inference {

/// Moves each line that holds in all the instances of a template to one place for the template.
void join_instances(Points& points, const Evidence& evidence);

} // namespace tacit::inference
