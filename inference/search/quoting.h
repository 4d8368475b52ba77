// A spec is published, and the runs' data may be secret. So a line may only quote what the source
// holds, or a number too small to tell anything.
#pragma once

#include "spec/expr/expr.h"
#include "trace/model/literals.h"

namespace tacit::inference {

/// Whether the line has a constant that only the data could have supplied. Always false for a table
/// or for Daikon's traces, whose source is not known.
bool quotes_data(const spec::Expr& line, const trace::Point& point, const trace::Literals& source);

} // namespace tacit::inference
