#include "trace/daikon/layout.h"

#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacit::trace {

using namespace base;

namespace {

std::string name_of(const Variable& variable, const Point& point) {
  Path path = variable.path;
  if (variable.shape == Shape::text && path.ends_with(Path::Move::elements)) {
    // To Daikon a string is not an array.
    path = path.container();
    const bool is_taken = point.find(path) || point.find(path, /*original=*/true);
    path = is_taken ? path.then(Path::Move::field, "text") : path;
  }
  std::string name = path.text();
  if (variable.shape == Shape::sequence) {
    name = path.has(Path::Move::elements) ? path.text_at("..") : name + "[..]";
  }
  const bool is_global = variable.origin == Origin::global && !path.root().starts_with("::");
  const bool is_member = variable.origin == Origin::member && path.root() != self_root;
  return escape_name((is_global ? "::" : is_member ? "this->" : "") + name);
}

bool is_of_this(const Slot& slot) {
  return slot.name == self_root || slot.name.starts_with("this->");
}

std::string declare(const Slot& slot) {
  const Variable& variable = slot.variable;
  const bool is_array = variable.shape == Shape::sequence;
  const std::string_view representation =
      variable.shape == Shape::text                                     ? "string"
      : variable.kind == Kind::real                                     ? "double"
      : variable.kind == Kind::boolean                                  ? "boolean"
      : variable.kind == Kind::pointer || variable.kind == Kind::opaque ? "hashcode"
                                                                        : "int";
  const std::string_view type = variable.shape == Shape::text                ? "char*"
                                : representation == "hashcode"               ? "void*"
                                : variable.kind == Kind::character           ? "char"
                                : !variable.is_signed && variable.bits == 64 ? "unsigned\\_long"
                                                                             : representation;
  const std::string_view suffix = is_array ? "[]" : "";
  std::string text = fmt::format("  variable {}\n    var-kind {}\n", slot.name,
                                 is_array                        ? "array"
                                 : variable.path.is(result_root) ? "return"
                                                                 : "variable");
  text += is_array ? fmt::format("    enclosing-var {}\n    array 1\n", slot.enclosing) : "";
  text +=
      fmt::format("    dec-type {}{}\n    rep-type {}{}\n", type, suffix, representation, suffix);
  text += variable.by_value ? "    flags is_param\n" : "";
  return text + fmt::format("    comparability {}{}\n", variable.group,
                            is_array ? fmt::format("[{}]", variable.size_group) : "");
}

} // namespace

std::string escape_name(std::string_view name) {
  std::string result;
  for (const char c : printable(name)) {
    result += c == ' ' ? "\\_" : c == '\\' ? "\\\\" : std::string(1, c);
  }
  return result;
}

Layout::Layout(const Point& point) : identity(point.identity) {
  std::set<std::string> names;
  for (const Variable& variable : point.variables) {
    if (std::string name = name_of(variable, point);
        !variable.hidden && (!variable.original || point.kind == PointKind::exit) &&
        names.insert(name).second) {
      slots.push_back({std::move(name), variable, point.find(variable.path)});
    }
  }
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].variable.shape == Shape::sequence) {
      const std::string outer = slots[i].enclosing =
          slots[i].name.substr(0, slots[i].name.find("[..]"));
      if (names.insert(outer).second) {
        slots.insert(slots.begin() + static_cast<ptrdiff_t>(i++), {outer, {.kind = Kind::pointer}});
      }
    }
  }
  const auto own = std::ranges::find_if(point.objects, [&](const ObjectView& view) {
    return !view.columns.empty() && point.variables[view.columns[0]].origin == Origin::member;
  });
  type = own == point.objects.end() ? "" : escape_name(own->type->owner) + ":::OBJECT";
}

std::string Layout::declaration(const std::string& name, PointKind kind) const {
  std::string text = fmt::format("ppt {}\n  ppt-type {}\n", name,
                                 kind == PointKind::entry  ? "enter"
                                 : kind == PointKind::exit ? "subexit"
                                                           : "point");
  text += type.empty() ? "" : fmt::format("  parent parent {} 1\n", type);
  for (const Slot& slot : slots) {
    text += declare(slot);
    text += type.empty() || !is_of_this(slot) ? "" : fmt::format("    parent {} 1\n", type);
  }
  return text + "\n";
}

std::string Layout::declaration_of_type() const {
  std::string text = fmt::format("ppt {}\n  ppt-type object\n", type);
  for (Slot slot : slots) {
    slot.variable.group = slot.variable.size_group = any_group;
    slot.variable.by_value = false;
    text += is_of_this(slot) ? declare(slot) : "";
  }
  return text + "\n";
}

} // namespace tacit::trace
