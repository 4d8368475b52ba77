#include "trace/model/point.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace tacit::trace {

using namespace base;

namespace {

/// A field's path in its type, or the empty one. A member is behind `this` only where it is hidden.
Path strip(const Path& path, const Path& prefix) {
  return prefix.empty() ? path.below(self_prefix()).value_or(path)
                        : path.below(prefix).value_or(Path());
}

/// Then its one object only gives the type's alias.
bool describes_type(const FunctionSchema& schema) {
  return !schema.probes.empty() && schema.probes[0].kind == PointKind::object;
}

/// A sequence's length meets its indices, even in a function that never compares them.
void merge_lengths(Point& point) {
  for (const Variable& sequence : point.variables) {
    const std::optional<size_t> length = point.find(sequence.length, sequence.original);
    // What is learned of the footprint is the same whether or not the rest was recorded.
    if (!length || point.variables[*length].is_sequence() || sequence.is_spare ||
        point.variables[*length].is_spare) {
      continue;
    }
    const int from = point.variables[*length].group;
    const int to = sequence.size_group;
    for (Variable& variable : point.variables) {
      variable.group = variable.group == from ? to : variable.group;
      variable.size_group = variable.size_group == from ? to : variable.size_group;
    }
  }
}

} // namespace

Variable site_variable() {
  static const Path path = Path::named("$site");
  return {.path = path, .hidden = true};
}

std::optional<size_t> Point::site_column() const {
  return find(site_variable().path);
}

std::optional<size_t> Point::find(const Path& path, bool original) const {
  for (size_t i = 0; i < variables.size(); ++i) {
    const Variable& variable = variables[i];
    if (variable.path == path && (variable.original == original || variable.by_value)) {
      return i;
    }
  }
  return std::nullopt;
}

std::set<int64_t> enumerator_values(std::span<const Variable> variables, std::string_view name) {
  std::set<int64_t> values;
  for (const Variable& variable : variables) {
    for (const Enumerator& enumerator : variable.enumerators) {
      if (enumerator.name == name) {
        values.insert(enumerator.value);
      }
    }
  }
  return values;
}

std::optional<int64_t> constant_value(std::span<const Variable> variables, std::string_view name) {
  std::set<int64_t> values;
  for (const Variable& variable : variables) {
    for (const Enumerator& constant : variable.constants) {
      if (constant.name == name) {
        values.insert(constant.value);
      }
    }
  }
  return values.size() == 1 ? std::optional(*values.begin()) : std::nullopt;
}

PointPtr share(Point point) {
  point.identity = identity_of(point);
  return std::make_shared<const Point>(std::move(point));
}

void add_entry_variables(Point& point, const std::vector<Variable>& entry) {
  for (Variable variable : entry) {
    // Inside the function a parameter may have changed, and is recorded again under its name.
    variable.by_value = variable.by_value && !point.find(variable.path);
    variable.original = !variable.by_value;
    point.variables.push_back(std::move(variable));
  }
}

Path path_in_type(const Path& path, const ObjectUse& use) {
  return strip(path, use.prefix);
}

std::optional<ObjectView> view_object(const Point& point, const ObjectUse& use) {
  Point type{.kind = PointKind::object,
             .owner = use.type,
             .file = point.file,
             .footprint = {point.footprint.is_known},
             .alias = use.alias};
  ObjectView view{.prefix = use.prefix};
  for (size_t i = 0; i < point.variables.size(); ++i) {
    const Variable& variable = point.variables[i];
    if (variable.origin != use.origin || variable.original || variable.hidden) {
      continue;
    }
    Variable field = variable;
    field.path = strip(field.path, use.prefix);
    if (field.path.empty() || is_one_element(field, point)) {
      continue;
    }
    field.origin = Origin::member;
    field.read_only = field.by_value = false;
    field.touches = 0;
    field.own_group = any_group;
    field.length = strip(field.length, use.prefix);
    field.parent = field.parent == use.address ? Path() : strip(field.parent, use.prefix);
    type.variables.push_back(std::move(field));
    view.columns.push_back(i);
  }
  if (view.columns.empty()) {
    return std::nullopt;
  }
  view.type = share(std::move(type));
  return view;
}

void add_view_of_globals(Point& point) {
  Point program{.kind = PointKind::program, .footprint = {point.footprint.is_known}};
  ObjectView view{.always_due = true};
  for (size_t i = 0; i < point.variables.size(); ++i) {
    const Variable& variable = point.variables[i];
    if (variable.origin == Origin::global && !variable.original &&
        !is_one_element(variable, point)) {
      program.variables.push_back(variable);
      program.variables.back().touches = 0;
      program.variables.back().own_group = any_group;
      view.columns.push_back(i);
    }
  }
  if (!view.columns.empty() && is_entry_or_exit(point.kind)) {
    view.type = share(std::move(program));
    point.objects.push_back(std::move(view));
  }
}

std::span<const ObjectUse> objects_of(const FunctionSchema& schema) {
  constexpr size_t max_objects = 4;
  return std::span(schema.objects)
      .first(describes_type(schema) ? 0 : std::min(schema.objects.size(), max_objects));
}

uint64_t encapsulation_of(const FunctionSchema& schema, const ObjectUse& use) {
  return hash_text(use.type, use.origin == Origin::member ? 0 : hash_text(schema.file));
}

std::vector<PointPtr> make_points(const FunctionSchema& schema) {
  std::vector<PointPtr> points;
  for (const Probe& probe : schema.probes) {
    Point point{.kind = probe.kind,
                .owner = schema.signature,
                .label = probe.label,
                .file = schema.file,
                .file_local = schema.file_local,
                .line = probe.line,
                .variables = probe.variables,
                .constants = schema.constants,
                .footprint = schema.footprint};
    if (describes_type(schema) && !schema.objects.empty()) {
      point.alias = schema.objects[0].alias;
    }
    if (&probe != schema.probes.data()) {
      add_entry_variables(point, schema.probes[0].variables);
    }
    if (probe.kind == PointKind::entry && schema.footprint.is_known) {
      point.conditions = schema.conditions;
    }
    if (probe.kind == PointKind::exit) {
      point.sites = schema.sites;
      point.conditions = schema.conditions;
      point.subscripts = schema.subscripts;
      point.variables.push_back(site_variable());
    }
    merge_lengths(point);
    for (const ObjectUse& use : objects_of(schema)) {
      const bool due = (probe.kind == PointKind::entry && use.on_entry) ||
                       (probe.kind == PointKind::exit && use.on_exit);
      // Views keep the positions of their uses, so that both share one bit mask.
      point.objects.push_back(due ? view_object(point, use).value_or(ObjectView{}) : ObjectView{});
    }
    add_view_of_globals(point);
    points.push_back(share(std::move(point)));
  }
  return points;
}

std::vector<Variable> variables_across_calls(PointKind kind) {
  const auto text = [](const char* name) {
    return Variable{.path = Path::named(name),
                    .kind = Kind::character,
                    .shape = Shape::text,
                    .width = 1,
                    .bits = 8};
  };
  if (kind == PointKind::order) {
    return {text("call"), text("before")};
  }
  return {text("relation"), text("failure")};
}

std::string_view name_of(PointKind kind) {
  constexpr std::array<std::string_view, 10> names{
      "entry", "exit", "throw", "loop", "mark", "type", "table", "program", "order", "relation"};
  return names.at(static_cast<size_t>(kind));
}

std::string_view function_name(std::string_view signature) {
  const size_t close = signature.rfind(')');
  int depth = 0;
  for (size_t at = close; at != std::string_view::npos && at > 0; --at) {
    depth += signature[at] == ')' ? 1 : signature[at] == '(' ? -1 : 0;
    if (depth == 0) {
      return signature.substr(0, at);
    }
  }
  return signature;
}

} // namespace tacit::trace
