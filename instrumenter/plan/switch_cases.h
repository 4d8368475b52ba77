// A `switch` without a `default` suggests that its subject takes no other value.
#pragma once

#include "instrumenter/plan/body_facts.h"
#include "trace/model/schema.h"

namespace tacit::instrumenter {

/// Adds `x in {1, 2}` to `assumptions`, for each such `switch` at the top level of the body.
void list_switch_cases(const clang::FunctionDecl& function, const BodyFacts& facts,
                       trace::Footprint& footprint);

} // namespace tacit::instrumenter
