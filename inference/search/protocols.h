#pragma once

#include "inference/search/program_facts.h"
#include "spec/expr/expr.h"

namespace tacit::inference {

/// Whether a rule on the order of calls may be a real protocol. Any functions that take the same
/// type are called in some order, so the rule's functions must initialise the object, or look like
/// a pair such as `open` and `close`.
bool may_be_a_protocol(const spec::Node& rule, const trace::Point& point,
                       const ProgramFacts& program_facts);

} // namespace tacit::inference
