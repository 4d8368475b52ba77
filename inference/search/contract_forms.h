// Recognises the lines that read like a contract which a person would write.
#pragma once

#include "inference/terms/candidate.h"

namespace tacit::inference {

/// Whether a claim, with its premise if it has one, has a form that people write as an assertion or
/// a doc comment. `source` says where the premise came from.
bool reads_as_a_contract(const spec::Expr& line, Reason reason, PremiseSource source,
                         const trace::Point& point);

} // namespace tacit::inference
