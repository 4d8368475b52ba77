// A spec's lines at one place, unfolded and bound, so that they can be reasoned about.
#pragma once

#include "spec/spec.h"

namespace tacit {

struct Claims {
  std::vector<Expr> exprs;
  std::vector<const Invariant*> lines; ///< that each comes from
  size_t own = 0;                      ///< how many, from the first, are not inherited
};

/// The unbound lines of the place, and of those above it that it has names in common with.
std::vector<Expr> lines_around(const Spec& spec, const Place& place);

/// The place's own claims, and then those that it inherits.
Claims claims_at(const Spec& spec, const Place& place, const Point& point);

} // namespace tacit
