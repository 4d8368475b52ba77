#pragma once

#include "inference/terms/candidate.h"

namespace tacit::inference {

/// Whether one claim, with any premise, has a form that people write as an assertion or a doc
/// comment. `source` is that of the premise.
bool reads_as_a_contract(const spec::Expr& line, Reason reason, Source source,
                         const trace::Point& point);

} // namespace tacit::inference
