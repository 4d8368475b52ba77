#include "inference/search/surroundings.h"

#include "spec/expr/binder.h"

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

void add_use(const Point& point, const ObjectView& view, TypeUse& use) {
  use.functions.insert(point.owner);
  use.is_a_class = use.is_a_class || view.prefix.empty();
  for (size_t field = 0; field < view.columns.size(); ++field) {
    if ((point.variables[view.columns[field]].touches & (read | written)) != 0) {
      use.touched.insert(view.type->variables[field].path);
    }
  }
}

void add_tested_pointers(const Point& entry, std::set<Path>& paths) {
  for (const std::string& text : entry.conditions) {
    if (const Expr condition = parse_and_bind(text, entry)) {
      for_each_variable(condition, [&](const Node& variable) {
        if (variable.type == Type::address && !entry.variables[variable.column].by_value) {
          paths.insert(variable.path);
        }
      });
    }
  }
}

} // namespace

Surroundings surroundings_of(const Evidence& evidence) {
  Surroundings all{.literals = evidence.literals()};
  for (const auto& [place, variants] : evidence.places()) {
    const Point& point = **variants[0]->points.begin();
    for (const ObjectView& view : point.objects) {
      if (view.type != nullptr) {
        add_use(point, view, all.types[view.type->owner]);
      }
    }
    if (place.kind == PointKind::entry) {
      add_tested_pointers(point, all.tested_pointers);
    }
  }
  return all;
}

} // namespace tacit::inference
