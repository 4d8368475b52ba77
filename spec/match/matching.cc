#include "spec/match/matching.h"

#include "base/files.h"
#include "spec/expr/binder.h"
#include "spec/match/renaming.h"
#include "spec/match/templates.h"
#include "spec/match/walks.h"
#include "trace/model/measures.h"

#include <algorithm>
#include <ranges>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

/// A heading that was typed by hand may give the name alone.
bool is_bare_name(const Place& place) {
  return heading_of(place).kind == PointKind::entry && function_name(place.owner) == place.owner;
}

Point without_elements(Point point) {
  for (Variable& variable : point.variables) {
    variable.hidden = variable.hidden || is_one_element(variable, point);
  }
  return point;
}

/// A line of a type or of the program was learned only in the functions that touch all its
/// variables.
bool is_beyond_its_evidence(const Expr& line, const Point& point) {
  bool names_a_spare = false;
  for_each_variable(line, [&](const Node& variable) {
    names_a_spare = names_a_spare || point.variables[variable.column].is_spare;
  });
  return names_a_spare && is_shared(point.kind);
}

} // namespace

Matcher::Matcher(const Spec& spec, Elements elements)
    : spec_(spec), elements_(spec.version == 1 ? Elements::of_sequences : elements),
      bind_results_(spec.invariants.size()) {
  for (size_t i = 0; i < spec.invariants.size(); ++i) {
    lines_[spec.invariants[i].place].push_back(i);
  }
  for (const auto& [place, lines] : lines_) {
    by_name_.emplace(function_name(place.owner), &place);
  }
}

Expr Matcher::bind_line(size_t index, const Expr& expr, const Point& point) {
  try {
    Expr bound = elements_ == Elements::of_sequences && has_op(expr, Op::element)
                     ? try_bind(expr, without_elements(point))
                     : nullptr;
    bound = bound != nullptr ? bound : bind_condition(expr, point);
    if (spec_.invariants[index].written) {
      reject_operator_mistakes(bound);
    }
    return bound;
  } catch (const ExprError& error) {
    bind_results_[index].cause = error.what();
    bind_results_[index].offset = error.offset();
    bind_results_[index].lacks_name = dynamic_cast<const UnknownName*>(&error) != nullptr;
  }
  // The other values of a frame condition are still checked.
  const bool is_conditional = expr->op == Op::implies;
  const Expr& claim = is_conditional ? expr->operands[1] : expr;
  std::vector<Expr> rest;
  for (const Expr& operand : claim->op == Op::unchanged && !spec_.invariants[index].written
                                 ? claim->operands
                                 : std::vector<Expr>()) {
    if (try_bind(make(Op::unchanged, {operand}), point) != nullptr) {
      rest.push_back(operand);
    }
  }
  const Expr frame = make(Op::unchanged, rest);
  return rest.empty()
             ? nullptr
             : try_bind(is_conditional ? make(Op::implies, {expr->operands[0], frame}) : frame,
                        point);
}

void Matcher::bind_lines(const Place& place, const PointPtr& point, std::vector<BoundLine>& bound) {
  // A walk has different variables than the functions have, so it is used only if there is no other
  // point.
  if (PointPtr& seen = seen_[place]; seen == nullptr || is_walk(*seen)) {
    seen = point;
  }
  const bool is_linked = point->kind == PointKind::object &&
                         std::ranges::any_of(point->variables, &Variable::is_walked);
  const Renaming renaming = renaming_between(place.owner, point->owner).value_or(Renaming());
  for (const size_t index : lines_.at(place)) {
    const BindResult before = bind_results_[index];
    bind_results_[index].cause.clear();
    const Expr expr = bind_line(
        index,
        change_variables(spec_.invariants[index].expr,
                         [&](Node& variable) { variable.path = renamed(variable.path, renaming); }),
        *point);
    const Invariant& invariant = spec_.invariants[index];
    if (is_linked && (expr == nullptr ? needs_walk(invariant.expr) != is_walk(*point)
                                      : !applies_at(expr, *point, invariant, spec_))) {
      bind_results_[index] = before;
      continue;
    }
    bind_results_[index].is_bound = expr != nullptr;
    bind_results_[index].point = point;
    // It is enough for one description of the point to have all that the line names.
    if (before.is_bound && (before.cause.empty() || expr == nullptr)) {
      bind_results_[index] = before;
    }
    if (expr == nullptr || (spec_.version > 1 && !spec_.invariants[index].written &&
                            is_beyond_its_evidence(expr, *point))) {
      continue;
    }
    BoundLine& line = bound.emplace_back(BoundLine{index, expr, std::make_shared<Condition>(expr)});
    for (const Unsteady& unsteady : spec_.unsteady) {
      if (unsteady.place.owner == place.owner) {
        for_each_variable(expr, [&](const Node& variable) {
          line.is_unsteady = line.is_unsteady || variable.path == renamed(unsteady.path, renaming);
        });
      }
    }
  }
}

const std::vector<BoundLine>& Matcher::lines_at(const PointPtr& point) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = known_.try_emplace(point->identity);
  if (!is_new) {
    return entry->second;
  }
  if (is_among(point->kind, {PointKind::object, PointKind::order, PointKind::table})) {
    owners_.insert({point->owner, template_of(point->owner), point->alias});
    owners_.erase("");
  }
  for (const Variable& global :
       point->kind == PointKind::program ? point->variables : std::span<const Variable>()) {
    if (!globals_.find(global.path)) {
      globals_.variables.push_back(global);
    }
  }
  const std::string label = place_in_spec(place_of(*point)).label;
  if (const std::string general = template_of(point->owner); !general.empty()) {
    const auto [first, last] = by_name_.equal_range(function_name(general));
    for (const Place* place : std::ranges::subrange(first, last) | std::views::values) {
      if ((place->owner == general || is_bare_name(*place)) && place->kind == point->kind &&
          place->label == label && path_ends_with(point->file, place->file)) {
        bind_lines(*place, point, entry->second);
      }
    }
  }
  if (const Place by_alias{point->kind, point->alias};
      !point->alias.empty() && lines_.contains(by_alias)) {
    bind_lines(by_alias, point, entry->second);
  }
  const auto [first, last] = by_name_.equal_range(function_name(point->owner));
  const bool has_exact = std::any_of(first, last, [&](const auto& each) {
    return each.second->owner == point->owner && path_ends_with(point->file, each.second->file);
  });
  for (const Place* place : std::ranges::subrange(first, last) | std::views::values) {
    const bool is_same = place->owner == point->owner || is_bare_name(*place) ||
                         (!has_exact && renaming_between(place->owner, point->owner));
    if (place->kind != point->kind || place->label != label) {
      continue;
    }
    if (is_same && path_ends_with(point->file, place->file)) {
      bind_lines(*place, point, entry->second);
    } else if (!has_exact) {
      near_misses_[*place] = is_same ? "the function may have moved to " + display_path(point->file)
                                     : "the function may have become " + point->owner;
    }
  }
  return entry->second;
}

void Matcher::note_function(const std::string& file, const std::string& signature) {
  const auto [first, last] = by_name_.equal_range(function_name(signature));
  for (const Place* place : std::ranges::subrange(first, last) | std::views::values) {
    if (path_ends_with(file, place->file) && (place->owner == signature || is_bare_name(*place) ||
                                              renaming_between(place->owner, signature))) {
      near_misses_.erase(*place);
    }
  }
}

std::vector<StaleLine> Matcher::stale_lines() const {
  std::vector<StaleLine> stale;
  for (size_t i = 0; i < bind_results_.size(); ++i) {
    const Invariant& invariant = spec_.invariants[i];
    const BindResult& bind_result = bind_results_[i];
    // A global is only seen when a function that uses it runs.
    if (invariant.place.kind == PointKind::program && !bind_result.cause.empty() &&
        bind_result.lacks_name) {
      continue;
    }
    if (invariant.written && !bind_result.cause.empty()) {
      throw Error("{}:{}:{}: {}, {}", spec_.path, invariant.line,
                  invariant.column + bind_result.offset, invariant.place.describe(),
                  bind_result.cause);
    }
    const auto miss = near_misses_.find(invariant.place);
    if (!bind_result.cause.empty() || (!bind_result.is_bound && miss != near_misses_.end())) {
      stale.push_back({i, bind_result.cause.empty() ? miss->second : bind_result.cause});
    }
  }
  return stale;
}

PointPtr Matcher::point_of(size_t index) const {
  return bind_results_[index].is_bound ? bind_results_[index].point
                                       : point_at(spec_.invariants[index].place);
}

PointPtr Matcher::point_at(const Place& place) const {
  const auto found = seen_.find(place);
  return found == seen_.end() ? nullptr : found->second;
}

} // namespace tacit::spec
