#include "spec/match/inheritance.h"

#include "spec/expr/binder.h"

namespace tacit::spec {

using namespace trace;

std::vector<Expr> inherit(const Expr& line, const Place& from, const Point& point) {
  std::vector<Expr> facts;
  const auto add = [&](const Expr& expr, bool original) {
    if (const Expr bound = try_bind(
            change_variables(expr, [&](Node& variable) { variable.original = original; }), point)) {
      facts.push_back(bound);
    }
  };
  const bool is_later = point.kind != PointKind::entry;
  if (from.kind == PointKind::entry) {
    add(line, true);
  }
  for (const ObjectView& view : point.objects) {
    if (view.type == nullptr || view.type->kind != from.kind || view.type->owner != from.owner) {
      continue;
    }
    if (try_bind(line, *view.type) == nullptr) {
      continue;
    }
    const Expr renamed = change_variables(line, [&](Node& variable) {
      for (const Path& path : {variable.path, variable.path.contents()}) {
        if (const std::optional<size_t> field = view.type->find(path)) {
          variable.path = point.variables[view.columns[*field]].path;
          return;
        }
      }
    });
    add(renamed, false);
    if (is_later) {
      add(renamed, true);
    }
  }
  return facts;
}

std::vector<Place> places_above(const Point& point) {
  std::vector<Place> places;
  for (const ObjectView& view : point.objects) {
    if (view.type != nullptr &&
        std::find(places.begin(), places.end(), place_of(*view.type)) == places.end()) {
      places.push_back(place_of(*view.type));
    }
  }
  if (is_in_function(point.kind) && point.kind != PointKind::entry) {
    places.push_back({PointKind::entry, point.owner, place_of(point).file});
  }
  return places;
}

} // namespace tacit::spec
