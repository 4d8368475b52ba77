#include "checker/claims.h"

#include "spec/binder.h"
#include "spec/inheritance.h"

#include <algorithm>

namespace tacit {

std::vector<Expr> lines_around(const Spec& spec, const Place& place) {
  const Place entry{PointKind::entry, place.owner, place.file};
  std::vector<Expr> lines;
  for (const Invariant& invariant : spec.invariants) {
    if (invariant.place == place || invariant.place == entry) {
      lines.push_back(invariant.expr);
    }
  }
  return lines;
}

Claims claims_at(const Spec& spec, const Place& place, const Point& point) {
  Claims claims;
  const auto add = [&](const Expr& bound, const Invariant& line) {
    for (const Expr& claim : bound == nullptr ? std::vector<Expr>() : simple_claims(bound)) {
      claims.exprs.push_back(claim);
      claims.lines.push_back(&line);
    }
  };
  for (const Invariant& invariant : spec.invariants) {
    if (invariant.place == place) {
      add(try_bind(invariant.expr, point), invariant);
    }
  }
  claims.own = claims.exprs.size();
  const std::vector<Place> above = places_above(point);
  for (const Invariant& invariant : spec.invariants) {
    const Place& from = invariant.place;
    const bool is_above = std::ranges::any_of(above, [&](const Place& each) {
      return each.kind == from.kind && each.owner == from.owner &&
             path_ends_with(each.file, from.file);
    });
    if (is_above) {
      for (const Expr& fact : inherit(invariant.expr, from, point)) {
        add(fact, invariant);
      }
    } else if (from.kind == PointKind::program && point.objects.empty() &&
               point.kind <= PointKind::exit) {
      add(try_bind(invariant.expr, point), invariant); // a stand-in point has no views
    }
  }
  return claims;
}

} // namespace tacit
