#include "inference/search/variable_roles.h"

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
  for (size_t row = 0; row < column.values.size() && values.size() <= VariableRoles::few_values;
       ++row) {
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

/// The two parameters of a function that is handed the command line, told by their types.
bool is_argc_or_argv(const Point& point, const Variable& variable) {
  return std::ranges::any_of(point.variables, [&](const Variable& other) {
    const auto are_declared = [&](const Variable& count, const Variable& words) {
      return point.owner.find("int " + count.path.text() + ", char **" + words.path.text()) !=
             std::string::npos;
    };
    return variable.by_value && other.by_value &&
           (are_declared(variable, other) || are_declared(other, variable));
  });
}

} // namespace

void VariableRoles::find_unread() {
  for (size_t column = 0; column < point_.variables.size(); ++column) {
    const Variable& variable = point_.variables[column];
    const auto has_unread_index = [&](const Path::Step& step) {
      const std::optional<size_t> index =
          step.move == Path::Move::subscript
              ? point_.find(Path::parse(split(step.name, ' ')[0]), variable.original)
              : std::nullopt;
      return index && (point_.variables[*index].touches & read) == 0;
    };
    const bool is_of_the_entry = variable.original || point_.kind == PointKind::entry;
    is_unread_[column] =
        !is_among(variable.origin, {Origin::result, Origin::local}) &&
        ((variable.touches & (read | written)) == written ||
         (is_of_the_entry && std::ranges::any_of(variable.path.steps(), has_unread_index)));
  }
}

void VariableRoles::find_outputs(const Block& rows) {
  for (size_t column = 0; column < point_.variables.size(); ++column) {
    const Variable& variable = point_.variables[column];
    if (variable.original || variable.by_value || point_.kind == PointKind::entry) {
      continue;
    }
    const std::optional<size_t> before = point_.find(variable.path, /*original=*/true);
    is_output_[column] = !before || !is_never_changed(rows.columns[column], rows.columns[*before]);
    if (!is_output_[column] && (variable.touches & written) == 0 &&
        point_.kind == PointKind::exit) {
      post_state_of_[before.value_or(column)] = column;
    }
  }
}

/// Marks the variables that hold file paths or the command line, which describe the environment and
/// not the code.
void VariableRoles::find_environment(const Block& rows) {
  for (size_t column = 0; column < point_.variables.size(); ++column) {
    const Variable& root = point_.variables[column];
    const bool are_words = is_argc_or_argv(point_, root);
    if (are_words || (root.shape == Shape::text && holds_paths(rows.columns[column]))) {
      std::vector<bool>& marks = are_words ? is_command_line_ : is_a_path_;
      for (size_t other = 0; other < point_.variables.size(); ++other) {
        marks[other] = marks[other] || covers(root.path, point_.variables[other].path);
      }
    }
  }
}

/// A function that hands an argument back has the same fields under two names.
void VariableRoles::find_returned_argument(const Block& rows) {
  const std::optional<size_t> result = point_.find(Path::named(std::string(result_root)));
  for (size_t column = 0; result && column < point_.variables.size(); ++column) {
    const auto is_same = [](int64_t returned, int64_t given) {
      return returned == 0 || returned == given;
    };
    if (point_.variables[column].by_value && point_.variables[column].kind == Kind::pointer &&
        std::ranges::equal(rows.columns[*result].values, rows.columns[column].values, is_same)) {
      for (size_t field = 0; field < point_.variables.size(); ++field) {
        is_alias_[field] = is_alias_[field] ||
                           (point_.variables[field].origin == Origin::result && field != result);
      }
    }
  }
}

VariableRoles::VariableRoles(const Point& point, const Block& rows)
    : point_(point), variety_(point.variables.size()), is_unread_(point.variables.size()),
      is_command_line_(point.variables.size()), is_a_path_(point.variables.size()),
      is_alias_(point.variables.size()), is_output_(point.variables.size()),
      post_state_of_(point.variables.size()) {
  if (!point.footprint.is_known || spans_calls(point.kind)) {
    return;
  }
  std::ranges::transform(rows.columns, variety_.begin(), variety_of);
  if (!is_in_function(point.kind)) {
    return;
  }
  find_unread();
  find_outputs(rows);
  find_environment(rows);
  find_returned_argument(rows);
  find_untaken_branches(rows);
}

void VariableRoles::find_untaken_branches(const Block& rows) {
  for (const std::string& text : point_.conditions) {
    if (const Expr condition = parse_and_bind(text, point_)) {
      conditions_.push_back(condition);
      const auto [violated, held] = count_truths(evaluate_condition(condition, rows));
      if (point_.kind == PointKind::entry && (violated == 0 || held == 0)) {
        one_sided_.insert(columns_of(condition));
      }
    }
  }
  if (const std::optional<size_t> site = point_.site_column()) {
    const std::vector<int64_t>& sites = rows.columns[*site].values;
    has_untaken_exit_ = std::set(sites.begin(), sites.end()).size() < point_.sites.size();
  }
}

Expr VariableRoles::simplified(const Expr& line) const {
  if (line->op == Op::unchanged || line->operands.empty()) {
    return line->op == Op::variable && post_state_of_[line->column]
               ? variable_at(point_, post_state_of_[line->column].value_or(0))
               : line;
  }
  Node node = *line;
  for (Expr& operand : node.operands) {
    operand = simplified(operand);
  }
  return make(std::move(node));
}

} // namespace tacit::inference
