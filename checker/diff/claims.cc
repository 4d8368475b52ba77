#include "checker/diff/claims.h"

#include "base/text.h"
#include "base/tokens.h"
#include "spec/expr/binder.h"
#include "spec/match/inheritance.h"

#include <algorithm>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// How a function names the fields of the objects of a type that it takes, by its signature.
std::vector<Path> prefixes_for(const std::string& type, const std::string& signature) {
  const std::string_view name = function_name(signature);
  std::vector<Path> prefixes(name.starts_with(type + "::") ? 1 : 0);
  const std::vector<std::string> tokens =
      tokens_of(std::string_view(signature).substr(name.size()));
  for (size_t i = 0; i + 3 < tokens.size(); ++i) {
    if (tokens[i] == type.substr(type.rfind(':') + 1) && is_one_of(tokens[i + 1], "* &")) {
      prefixes.push_back(Path::named(tokens[i + (tokens[i + 2] == "const" ? 3 : 2)])
                             .then(tokens[i + 1] == "*" ? Path::Move::arrow : Path::Move::field));
    }
  }
  return prefixes;
}

} // namespace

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
    } else if (from.kind == PointKind::object && point.objects.empty() &&
               is_entry_or_exit(point.kind)) {
      for (const Path& prefix : prefixes_for(from.owner, place.owner)) {
        add(try_bind(change_variables(invariant.expr,
                                      [&](Node& field) { field.path = field.path.within(prefix); }),
                     point),
            invariant);
      }
    } else if (from.kind == PointKind::program && point.objects.empty() &&
               is_entry_or_exit(point.kind)) {
      add(try_bind(invariant.expr, point), invariant); // a stand-in point has no views
    }
  }
  return claims;
}

} // namespace tacit::checker
