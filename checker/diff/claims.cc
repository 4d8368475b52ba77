// A real point knows which objects it has. A stand-in does not, so its objects are guessed: from
// the types in the signature or, behind a typedef or a result, from the names of the fields.
#include "checker/diff/claims.h"

#include "base/text.h"
#include "base/tokens.h"
#include "spec/expr/binder.h"
#include "spec/match/inheritance.h"
#include "spec/match/synthetic_point.h"
#include "spec/match/templates.h"

#include <algorithm>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// The words of a parameter's type.
std::vector<std::string> type_of(const std::string& parameter, const std::string& signature) {
  const std::vector<std::string> tokens =
      tokens_of(std::string_view(signature).substr(function_name(signature).size()));
  const auto end =
      std::ranges::adjacent_find(tokens, [&](const std::string& word, const std::string& next) {
        return word == parameter && is_one_of(next, ", ) [");
      });
  if (end == tokens.end()) {
    return {};
  }
  const auto begin = std::find_if(std::reverse_iterator(end), tokens.rend(),
                                  [](const std::string& word) { return is_one_of(word, "( ,"); });
  return {begin.base(), end};
}

/// The type of the object whose field this variable is. Empty if that is not known.
std::string type_for(const Path& variable, const Path& prefix, const Lines& lines,
                     const Place& place) {
  const std::vector<std::string> words = type_of(variable.root(), place.owner);
  const Path field = variable.below(prefix).value_or(Path()).container();
  std::vector<std::string> with_field;
  for (const auto& [type, fields] : lines.types()) {
    if (std::ranges::count(words, type.substr(type.rfind(':') + 1)) > 0) {
      return type;
    }
    if (fields.contains(field)) {
      with_field.push_back(type);
    }
  }
  // A `struct` in the signature shows that no typedef hides the type.
  const bool may_be_hidden = std::ranges::count(words, "struct") == 0 &&
                             (!words.empty() || variable.root() == result_root);
  return may_be_hidden && with_field.size() == 1 ? with_field[0] : "";
}

/// The type behind each prefix of the point's variables.
std::map<Path, std::string> objects_in(const Lines& lines, const Place& place, const Point& point) {
  std::map<Path, std::string> objects;
  const std::string name(function_name(place.owner));
  if (const std::string scope = name.substr(0, name.rfind("::"));
      scope != name && lines.types().contains(scope)) {
    objects[Path()] = scope;
  }
  for (const Variable& variable : point.variables) {
    const std::span<const Path::Step> steps = variable.path.steps();
    if (steps.empty() || !is_among(steps[0].move, {Path::Move::arrow, Path::Move::field})) {
      continue;
    }
    const Path prefix = variable.path.first_steps(0).then(steps[0].move);
    if (const std::string type = type_for(variable.path, prefix, lines, place); !type.empty()) {
      objects.emplace(prefix, type);
    }
  }
  return objects;
}

/// What the types and the program say at a stand-in point, unbound.
std::vector<std::pair<Expr, const Invariant*>>
guess_inherited(const Lines& lines, const Place& place, const Point& point) {
  std::vector<std::pair<Expr, const Invariant*>> facts;
  if (!is_entry_or_exit(place.kind)) {
    return facts;
  }
  const auto add = [&](const Invariant* line, const Path& prefix) {
    for (const bool original : {false, true}) {
      if (!original || (place.kind == PointKind::exit && prefix.root() != result_root)) {
        facts.emplace_back(change_variables(line->expr,
                                            [&](Node& variable) {
                                              variable.path = variable.path.within(prefix);
                                              variable.original = original;
                                            }),
                           line);
      }
    }
  };
  for (const auto& [prefix, type] : objects_in(lines, place, point)) {
    for (const Invariant* line : lines.at({PointKind::object, type})) {
      add(line, prefix);
    }
  }
  for (const Invariant* line : lines.at({.kind = PointKind::program})) {
    bool is_relevant = false;
    for_each_variable(line->expr, [&](const Node& variable) {
      is_relevant =
          is_relevant || point.find(variable.path) || point.find(variable.path.contents());
    });
    if (is_relevant) {
      add(line, Path());
    }
  }
  return facts;
}

} // namespace

Lines::Lines(const Spec& spec, Which which) {
  for (const Invariant& line : spec.invariants) {
    if (line.enforced || which != Which::enforced) {
      lines_[line.place].push_back(&line);
    }
    if (line.place.kind == PointKind::object) {
      for_each_variable(line.expr, [&](const Node& field) {
        types_[line.place.owner].insert(field.path.container());
      });
    }
  }
  for (const Invariant& line :
       which == Which::with_rejected ? spec.rejected : std::span<const Invariant>()) {
    lines_[line.place].push_back(&line);
    if (line.place.kind == PointKind::object) {
      types_[line.place.owner];
    }
  }
}

std::span<const Invariant* const> Lines::at(const Place& place) const {
  const auto found = lines_.find(place);
  return found == lines_.end() ? std::span<const Invariant* const>() : found->second;
}

std::vector<const Invariant*> Lines::matching(const Place& place) const {
  std::vector<const Invariant*> found;
  for (auto each = lines_.lower_bound({place.kind, place.owner});
       each != lines_.end() && each->first.owner == place.owner; ++each) {
    if (each->first.kind == place.kind && path_ends_with(place.file, each->first.file)) {
      found.insert(found.end(), each->second.begin(), each->second.end());
    }
  }
  return found;
}

std::vector<Expr> lines_around(const Lines& lines, const Place& place) {
  std::vector<Expr> exprs;
  for (const Place& each : std::set<Place>{{PointKind::entry, place.owner, place.file}, place}) {
    std::ranges::transform(lines.at(each), std::back_inserter(exprs), &Invariant::expr);
  }
  return exprs;
}

Point stand_in_with(std::span<const Lines* const> specs, const Place& place,
                    std::vector<Expr> own) {
  const Point narrow = synthetic_point(place, own);
  for (const Lines* lines : specs) {
    for (const auto& [fact, line] : guess_inherited(*lines, place, narrow)) {
      own.push_back(fact);
    }
  }
  return synthetic_point(place, own);
}

Claims claims_at(const Lines& lines, const Place& place, const Point& point) {
  Claims claims;
  const auto add = [&](const Expr& bound, const Invariant* line) {
    for (const Expr& claim : bound == nullptr ? std::vector<Expr>() : simple_claims(bound)) {
      claims.exprs.push_back(claim);
      claims.lines.push_back(line);
    }
  };
  // What `modifies` comes to depends on the point, so it is only ever a premise.
  std::vector<const Invariant*> premises;
  for (const Invariant* line : lines.at(place)) {
    if (line->expr->op == Op::modifies) {
      premises.push_back(line);
    } else {
      add(try_bind(line->expr, point), line);
    }
  }
  claims.own = claims.exprs.size();
  std::ranges::copy(lines.at({place.kind, template_of(place.owner), place.file, place.label}),
                    std::back_inserter(premises));
  for (const Invariant* line : place.owner.empty() ? std::vector<const Invariant*>() : premises) {
    add(try_bind(line->expr, point), line);
  }
  for (const Place& above : places_above(point)) {
    for (const Invariant* line : lines.matching(above)) {
      for (const Expr& fact : inherit(line->expr, line->place, point)) {
        add(fact, line);
      }
    }
  }
  if (point.objects.empty()) {
    for (const auto& [fact, line] : guess_inherited(lines, place, point)) {
      add(try_bind(fact, point), line);
    }
  }
  return claims;
}

} // namespace tacit::checker
