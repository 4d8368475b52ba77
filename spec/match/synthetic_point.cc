#include "spec/match/synthetic_point.h"

#include "base/tokens.h"
#include "spec/expr/syntax.h"

#include <algorithm>
#include <map>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

bool has_reals(const Expr& expr) {
  return expr->op == Op::real || expr->op == Op::approx || expr->op == Op::finite ||
         (expr->op != Op::implies && expr->op != Op::logical_and &&
          std::ranges::any_of(expr->operands, has_reals));
}

void collect(const Expr& expr, bool as_sequence, bool is_real, Point& point,
             std::map<Path, Variable>& variables) {
  if (expr->op == Op::at) {
    const std::string text(expr->operands[0]->list.begin(), expr->operands[0]->list.end());
    if (std::ranges::count(point.sites, text, &ReturnSite::text) == 0) {
      point.sites.push_back({text});
    }
    return;
  }
  if (expr->op == Op::variable && !expr->path.is("index")) {
    const Path path = as_sequence ? expr->path.contents() : expr->path;
    Variable& variable = variables[path];
    variable.shape = path.has_elements() ? Shape::sequence : Shape::scalar;
    variable.kind = is_real ? Kind::real : variable.kind;
    variable.original = variable.original || expr->original;
  }
  for (size_t i = 0; i < expr->operands.size(); ++i) {
    const bool is_count =
        expr->op == Op::size || ((expr->op == Op::element || expr->op == Op::slice) && i > 0);
    collect(expr->operands[i], expects_sequence(*expr, i),
            !is_count && (is_real || has_reals(expr)), point, variables);
    if (expr->op == Op::unchanged) {
      collect(change_variables(expr->operands[i], [](Node& variable) { variable.original = true; }),
              false, false, point, variables);
    }
  }
}

} // namespace

Point synthetic_point(const Place& place, std::span<const Expr> lines) {
  Point point{.kind = place.kind,
              .owner = place.owner,
              .label = place.label,
              .file = place.file,
              .file_local = !place.file.empty()};
  if (spans_calls(place.kind)) {
    point.variables = variables_across_calls(place.kind);
    return point;
  }
  std::map<Path, Variable> variables;
  for (const Expr& line : lines) {
    collect(line, false, false, point, variables);
  }
  const std::vector<std::string> words =
      tokens_of(std::string_view(place.owner).substr(function_name(place.owner).size()));
  for (auto& [path, variable] : variables) {
    variable.path = path;
    variable.by_value =
        !std::exchange(variable.original, false) && std::ranges::count(words, path.text()) > 0;
    point.variables.push_back(variable);
    if (!variable.by_value && place.kind != PointKind::entry) {
      point.variables.push_back(variable);
      point.variables.back().original = true;
    }
  }
  point.variables.push_back(site_variable());
  return point;
}

} // namespace tacit::spec
