#include "spec/match/walks.h"

#include "trace/model/measures.h"

namespace tacit::spec {

using namespace trace;

namespace {

/// Before it, such a line was learned and checked on the objects that functions are given.
constexpr unsigned first_version_with_walks = 3;

/// Whether it looks through a link, and a walk records all that it names.
bool relates_objects(const Expr& bound, const Point& point) {
  bool is_walked = true;
  bool follows_link = false;
  for (const size_t column : columns_of(bound)) {
    is_walked = is_walked && point.variables[column].is_walked;
    follows_link = follows_link || !point.variables[column].parent.empty();
  }
  return is_walked && follows_link;
}

} // namespace

Place place_in_spec(Place place) {
  if (place.kind == PointKind::object) {
    place.label.clear();
  }
  return place;
}

bool needs_walk(const Expr& line) {
  return has_node(line, [](const Node& node) {
    return node.op == Op::variable && node.spelling != exact_name &&
           (node.path.root() == self_root || measure_in(node.path));
  });
}

bool may_apply_in_walk(const Invariant& line, const Spec& spec) {
  const auto follows_link = [](const Node& node) { return node.path.has(Path::Move::arrow); };
  return needs_walk(line.expr) || (spec.version >= first_version_with_walks &&
                                   (line.written || has_node(line.expr, follows_link)));
}

bool applies_at(const Expr& bound, const Point& point, const Invariant& line, const Spec& spec) {
  if (needs_walk(line.expr)) {
    return true;
  }
  if (spec.version < first_version_with_walks) {
    return !is_walk(point);
  }
  return relates_objects(bound, point) ? is_walk(point) : !is_walk(point) || line.written;
}

} // namespace tacit::spec
