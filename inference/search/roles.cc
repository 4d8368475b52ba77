#include "inference/search/roles.h"

#include "base/text.h"
#include "inference/terms/terms.h"
#include "spec/expr/binder.h"
#include "spec/logic/evaluator.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

size_t variety_of(const Column& column) {
  std::set<int64_t> values;
  for (size_t row = 0; row < column.values.size() && values.size() <= Roles::few_values; ++row) {
    if (column.presence[row] != Presence::missing) {
      values.insert(column.values[row]);
    }
  }
  return values.size();
}

/// Whether most of a text's values look like the names of files.
bool holds_paths(const Column& column) {
  size_t paths = 0;
  size_t texts = 0;
  for (size_t row = 0; row < column.presence.size(); ++row) {
    if (const std::string text = column.presence[row] == Presence::present ? column.text(row) : "";
        !text.empty()) {
      ++texts;
      paths +=
          text.find_first_of("/.") != std::string::npos &&
                  text.find_first_of(" \n\"{<") == std::string::npos &&
                  std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; })
              ? 1
              : 0;
    }
  }
  return 2 * paths > texts;
}

} // namespace

void Roles::find_outputs(const Block& rows) {
  for (size_t column = 0; column < point_.variables.size(); ++column) {
    const Variable& variable = point_.variables[column];

    if (variable.original || variable.by_value || point_.kind == PointKind::entry) {
      is_stale_[column] = (variable.touches & read) == 0;
      for (const Path::Step& step : variable.path.steps()) {
        const std::optional<size_t> index =
            step.move == Path::Move::subscript
                ? point_.find(Path::parse(split(step.name, ' ')[0]), variable.original)
                : std::nullopt;
        is_stale_[column] =
            is_stale_[column] || (index && (point_.variables[*index].touches & read) == 0);
      }
      continue;
    }
    const std::optional<size_t> before = point_.find(variable.path, /*original=*/true);
    is_output_[column] = !before || !is_never_changed(rows.columns[column], rows.columns[*before]);
    if (!is_output_[column] && (variable.touches & written) == 0 &&
        point_.kind == PointKind::exit) {
      later_[before.value_or(column)] = column;
    }
  }
}

/// Where the files are is no fact about the code, and nor is the command line.
void Roles::find_paths(const Block& rows) {
  for (size_t column = 0; column < point_.variables.size(); ++column) {
    if (const Variable& text = point_.variables[column];
        text.path.is("argc") || text.path.is("argv") ||
        (text.shape == Shape::text && holds_paths(rows.columns[column]))) {
      for (size_t other = 0; other < point_.variables.size(); ++other) {
        is_stale_[other] = is_stale_[other] || covers(text.path, point_.variables[other].path);
      }
    }
  }
}

/// A function that hands an argument back has the same fields under two names.
void Roles::find_returned_argument(const Block& rows) {
  const std::optional<size_t> result = point_.find(Path::named(std::string(result_root)));
  for (size_t column = 0; result && column < point_.variables.size(); ++column) {
    const auto is_same = [](int64_t returned, int64_t given) {
      return returned == 0 || returned == given;
    };
    if (point_.variables[column].by_value && point_.variables[column].kind == Kind::pointer &&
        std::ranges::equal(rows.columns[*result].values, rows.columns[column].values, is_same)) {
      for (size_t field = 0; field < point_.variables.size(); ++field) {
        is_stale_[field] = is_stale_[field] ||
                           (point_.variables[field].origin == Origin::result && field != result);
      }
    }
  }
}

Roles::Roles(const Point& point, const Block& rows)
    : point_(point), variety_(point.variables.size()), is_stale_(point.variables.size()),
      is_output_(point.variables.size()), later_(point.variables.size()) {
  if (!point.footprint.is_known || spans_calls(point.kind)) {
    return;
  }
  std::ranges::transform(rows.columns, variety_.begin(), variety_of);
  if (!is_in_function(point.kind)) {
    return;
  }
  find_outputs(rows);
  find_paths(rows);
  find_returned_argument(rows);
  find_untaken_ways(rows);
}

void Roles::find_untaken_ways(const Block& rows) {
  for (const std::string& text :
       point_.kind == PointKind::entry ? point_.conditions : std::vector<std::string>()) {
    if (const Expr condition = parse_and_bind(text, point_)) {
      const auto [violated, held] = count_truths(evaluate_condition(condition, rows));
      if (violated == 0 || held == 0) {
        one_sided_.insert(columns_of(condition));
      }
    }
  }
  if (const std::optional<size_t> site = point_.site_column()) {
    const std::vector<int64_t>& sites = rows.columns[*site].values;
    has_untaken_exit_ = std::set(sites.begin(), sites.end()).size() < point_.sites.size();
  }
}

Expr Roles::simplified(const Expr& line) const {
  if (line->op == Op::unchanged || line->operands.empty()) {
    return line->op == Op::variable && later_[line->column]
               ? variable_at(point_, later_[line->column].value_or(0))
               : line;
  }
  Node node = *line;
  for (Expr& operand : node.operands) {
    operand = simplified(operand);
  }
  return make(std::move(node));
}

} // namespace tacit::inference
