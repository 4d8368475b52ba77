// A spec's lines at one place, unfolded and bound, so that they can be reasoned about.
#pragma once

#include "spec/file/spec.h"

namespace tacit::checker {

struct Claims {
  std::vector<spec::Expr> exprs;
  std::vector<const spec::Invariant*> lines; ///< that each comes from
  size_t own = 0;                            ///< how many, from the first, are not inherited
};

/// The unbound lines of the place, and of those above it that it has names in common with.
std::vector<spec::Expr> lines_around(const spec::Spec& spec, const spec::Place& place);

/// The place's own claims, and then those that it inherits.
Claims claims_at(const spec::Spec& spec, const spec::Place& place, const trace::Point& point);

} // namespace tacit::checker
