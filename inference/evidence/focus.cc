#include "inference/evidence/focus.h"

#include "base/line_reader.h"
#include "base/text.h"
#include "spec/expr/binder.h"
#include "spec/expr/parser.h"
#include "trace/model/measures.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

Focus::Filter::Filter(const Patterns& patterns) {
  for (const bool omits : {false, true}) {
    for (const std::string& text : omits ? patterns.omitted : patterns.selected) {
      rules_.emplace_back(text, omits);
    }
  }
}

bool Focus::Filter::passes(std::initializer_list<std::string> names) const {
  bool is_selected = std::ranges::all_of(rules_, &Rule::omits);
  bool is_omitted = false;
  for (const Rule& rule : rules_) {
    if (std::ranges::any_of(
            names, [&](const std::string& name) { return rule.pattern.is_found_in(name); })) {
      rule.was_used = true;
      (rule.omits ? is_omitted : is_selected) = true;
    }
  }
  return is_selected && !is_omitted;
}

void Focus::Filter::list_unused(std::string_view noun, std::vector<std::string>& messages) const {
  for (const Rule& rule : rules_) {
    if (!rule.was_used) {
      messages.push_back(fmt::format("--{0}-{1} {2} matches no {1}", rule.omits ? "omit" : "select",
                                     noun, quote(rule.text, '\'')));
    }
  }
}

Focus::Focus(const Patterns& points, const Patterns& variables)
    : points_(points), variables_(variables) {}

void Focus::read_premises(const std::filesystem::path& path) {
  constexpr std::string_view heading = "PPT_NAME";
  LineReader lines(path);
  std::optional<std::string> owner;
  const size_t known = premises_.size();
  while (const std::optional<std::string_view> next = lines.next()) {
    const std::string_view line = trim(*next);
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    if (line.empty() || line.starts_with('#') || word.ends_with("_FORMAT")) {
      continue; // a format says how Daikon is to print the condition before it
    }
    lines.hold(line.size());
    if (word == heading) {
      const std::string_view name = trim(line.substr(heading.size()));
      owner = name == "all" ? "" : name.substr(0, name.find(":::"));
    } else if (word == "REPLACE") {
      throw Error("{}: tacit does not read REPLACE sections; write the conditions out",
                  lines.place());
    } else if (!owner) {
      throw Error("{}: a line '{} NAME' must come before a condition", lines.place(), heading);
    } else {
      add_premise(line, *owner, lines.place());
    }
  }
  if (premises_.size() == known) {
    throw Error("{}: it has no condition on a line of its own", path.string());
  }
}

void Focus::add_premise(std::string_view text, std::string_view owner, const std::string& place) {
  try {
    parse_expr(text);
  } catch (const ExprError& error) {
    throw Error("{}: {}: {}", place, quote(text, '\''), error.what());
  }
  premises_.push_back({std::string(text), std::string(owner), place});
}

bool Focus::is_empty() const {
  return points_.is_empty() && variables_.is_empty() && premises_.empty();
}

bool Focus::has(const Point& point) const {
  const std::string name(function_name(point.owner));
  return points_.passes({name, fmt::format("{}:::{}", name, name_of(point.kind))});
}

Projection Focus::narrow(const PointPtr& point, bool keeps_spares) const {
  Projection part(point, [&](const Variable& variable) {
    // What lies behind a link is learned from the walk, when no call is at work on it.
    const bool is_left_out = is_walk(*point) ? variable.hidden
                                             : point->kind == PointKind::object &&
                                                   variable.is_walked && !variable.parent.empty();
    return !is_left_out && (keeps_spares || !variable.is_spare) &&
           (variable.hidden || spans_calls(point->kind) ||
            variables_.passes({variable.path.text()}));
  });
  std::vector<std::string> conditions;
  for (const UserPremise& premise : premises_) {
    if (point->kind != PointKind::entry && point->owner.find(premise.owner) != std::string::npos) {
      if (const Expr bound = parse_and_bind(premise.text, *part.point);
          bound != nullptr && !columns_of(bound).empty()) {
        premise.was_used = true;
        conditions.push_back(premise.text);
      }
    }
  }
  if (!conditions.empty()) {
    Point told = *part.point;
    told.conditions.insert(told.conditions.begin(), conditions.begin(), conditions.end());
    part.point = share(std::move(told));
  }
  return part;
}

std::vector<std::string> Focus::unused() const {
  std::vector<std::string> messages;
  points_.list_unused("point", messages);
  variables_.list_unused("variable", messages);
  for (const UserPremise& premise : premises_) {
    if (!premise.was_used) {
      messages.push_back(fmt::format(
          "{}: {} has the variables of {}", premise.place,
          premise.owner.empty() ? "no point" : "no point of " + printable(premise.owner),
          quote(premise.text, '\'')));
    }
  }
  return messages;
}

} // namespace tacit::inference
