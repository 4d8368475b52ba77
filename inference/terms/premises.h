// The conditions under which a point's samples are looked at apart.
#pragma once

#include "inference/terms/candidate.h"
#include "inference/terms/view.h"

namespace tacit::inference {

struct Premise {
  spec::Expr condition;
  View::Premise kind;
  Source source = Source::data;
};

/// A test of the program's as a spec would put it: `p != NULL` for `p`, and `c == 'x'` for `c ==
/// 120`.
spec::Expr as_comparison(const spec::Expr& test, const trace::Point& point);

/// Return sites, the result's sign or nullness, enums and bools, and the function's own branches.
std::vector<Premise> premises_from_schema(const Terms& terms);

/// Terms that take few values, and thresholds where a line through the data ends.
std::vector<Premise> premises_from_data(const View& view);

} // namespace tacit::inference
