#pragma once

#include "spec/file/spec.h"
#include "trace/sources.h"

namespace tacit::checker {

/// Says whether an expression is an invariant of a function, type or table, and why.
/// `question` may begin with `requires` or `ensures`. `traces` may be null.
std::string explain_why(const spec::Spec& spec, const std::string& name, std::string_view question,
                        const trace::Sources* traces);

} // namespace tacit::checker
