// The conditions under which a point's samples are looked at apart.
#pragma once

#include "inference/terms/view.h"
#include "inference/terms/candidate.h"

namespace tacit::inference {

struct Premise {
  spec::Expr condition;
  View::Premise kind;
  Source source = Source::data;
};

/// Return sites, the result's sign or nullness, enums and bools, and the function's own branches.
std::vector<Premise> premises_from_schema(const Terms& terms);

/// Terms that take few values, and thresholds where a line through the data ends.
std::vector<Premise> premises_from_data(const View& view);

} // namespace tacit::inference
