#pragma once

#include "inference/search/surroundings.h"
#include "spec/expr/expr.h"

namespace tacit::inference {

/// Functions that merely take one type are called in some order too. A rule on that order may be a
/// protocol if its functions set the object up, or are such as open and close it.
bool may_be_a_protocol(const spec::Node& rule, const trace::Point& point,
                       const Surroundings& surroundings);

} // namespace tacit::inference
