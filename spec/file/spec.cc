#include "spec/file/spec.h"

#include "base/text.h"
#include "spec/expr/printer.h"
#include "spec/file/laws.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <tuple>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

int rank_of(PointKind kind) {
  return kind == PointKind::object || kind == PointKind::order ? 0
         : kind == PointKind::program                          ? 1
         : kind == PointKind::table                            ? 2
                                                               : 3;
}

} // namespace

std::string_view Place::section() const {
  const PointKind heading = heading_of(*this).kind;
  return is_law(*this) ? "laws" : heading == PointKind::entry ? "function" : name_of(heading);
}

std::string Place::point() const {
  return is_law(*this) ? label : std::string(name_of(kind)) + (label.empty() ? "" : " " + label);
}

std::string Place::describe() const {
  const std::string_view function = function_name(owner);
  switch (kind) {
  case PointKind::entry:
    return fmt::format("on entry to {}", function);
  case PointKind::exit:
    return fmt::format("on exit from {}", function);
  case PointKind::thrown:
    return fmt::format("when {} throws", function);
  case PointKind::loop:
  case PointKind::mark:
    return fmt::format("at {} in {}", quote(label), function);
  case PointKind::order:
    return fmt::format("in the order of calls on {}", name());
  case PointKind::relation:
    return is_law(*this) ? "among the laws" : fmt::format("between calls of {}", function);
  case PointKind::program:
    return "in the program's globals";
  default:
    return fmt::format("in {} {}", section(), name());
  }
}

std::strong_ordering Place::operator<=>(const Place& other) const {
  if (const auto order = rank_of(kind) <=> rank_of(other.kind); std::is_neq(order)) {
    return order;
  }
  return std::tie(owner, file, kind, label) <=>
         std::tie(other.owner, other.file, other.kind, other.label);
}

Place place_of(const Point& point) {
  return {point.kind, point.owner, point.file_local ? point.file : "", point.label};
}

Place heading_of(const Place& place) {
  if (is_law(place)) {
    return place;
  }
  const bool is_of_function = is_in_function(place.kind) || place.kind == PointKind::relation;
  return {is_of_function                   ? PointKind::entry
          : place.kind == PointKind::order ? PointKind::object
                                           : place.kind,
          place.owner, place.file, "", place.alias};
}

bool path_ends_with(std::string_view path, std::string_view ending) {
  return path.ends_with(ending) &&
         (ending.empty() || path.size() == ending.size() || ending[0] == '/' ||
          path[path.size() - ending.size() - 1] == '/');
}

std::string Invariant::id() const {
  assert(expr != nullptr && "every line has an expression");
  constexpr size_t unused_bits = 64 - 4 * id_digits;
  return fmt::format("{:0{}x}",
                     hash_text(join({place.owner, place.file, place.point(), print(expr)}, "\n")) >>
                         unused_bits,
                     id_digits);
}

std::string Reached::describe() const {
  return all_functions == 0 ? fmt::format("{} functions, {} exits", functions, exits)
                            : fmt::format("{} of {} functions, {} of {} exits", functions,
                                          all_functions, exits, all_exits);
}

void apply_typedefs(Spec& spec) {
  const auto apply = [&](Place& place) {
    const auto found = spec.typedefs.find(place.owner);
    const bool has_one = found != spec.typedefs.end() && place.section() == "type";
    place.alias = has_one ? found->second : "";
  };
  for (std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    std::ranges::for_each(*list, apply, &Invariant::place);
  }
  std::ranges::for_each(spec.unsteady, apply, &Unsteady::place);
}

void sort_invariants(Spec& spec) {
  std::ranges::stable_sort(spec.invariants, {}, &Invariant::place);
  std::ranges::stable_sort(spec.rejected, {}, &Invariant::place);
  std::ranges::sort(spec.unsteady);
}

} // namespace tacit::spec
