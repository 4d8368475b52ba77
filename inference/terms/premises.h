// Premises: the conditions that split a point's samples, so that each part can be searched for
// invariants of its own. Daikon calls these splitting conditions.
#pragma once

#include "inference/terms/candidate.h"
#include "inference/terms/view.h"

namespace tacit::inference {

struct Premise {
  spec::Expr condition;
  View::Premise kind;
  PremiseSource source = PremiseSource::data;
};

/// Rewrites a test from the source as a spec would put it: `p != NULL` for `p`, and `c == 'x'` for
/// `c == 120`.
spec::Expr as_comparison(const spec::Expr& test, const trace::Point& point);

/// Return sites, the result's sign or nullness, enums and bools, and the function's own branches.
std::vector<Premise> premises_from_schema(const Terms& terms);

/// The values of terms that take only a few, and the breakpoints of piecewise linear relations.
std::vector<Premise> premises_from_data(const View& view);

} // namespace tacit::inference
