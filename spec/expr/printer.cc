#include "spec/expr/printer.h"

#include "base/text.h"
#include "spec/expr/call_forms.h"
#include "spec/expr/parser.h"
#include "spec/expr/syntax.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

constexpr int atom_precedence = unary_precedence + 1;

/// Whether the name reads back as itself. Others, such as a table's headings, go in backquotes.
bool is_plain(const std::string& name) {
  static thread_local std::map<std::string, bool> known;
  const auto [entry, is_new] = known.emplace(name, false);
  if (is_new) {
    try {
      const Expr parsed = parse_expr(name);
      entry->second = parsed->op == Op::element
                          ? print(parsed) == name
                          : parsed->op == Op::variable && parsed->path.text() == name &&
                                !parsed->original && name != "in";
    } catch (const ExprError&) {
      entry->second = false;
    }
  }
  return entry->second;
}

std::string print_real(double value) {
  if (std::isinf(value)) {
    return value < 0 ? "-INFINITY" : "INFINITY";
  }
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

bool is_wholly_original(const Expr& expr) {
  bool original = true;
  for_each_variable(expr, [&](const Node& variable) { original = original && variable.original; });
  return original;
}

std::string print(const Expr& expr, int least_precedence, bool as_sequence = false);

std::string print_variable(const Node& variable, bool as_sequence) {
  const Path container = as_sequence ? variable.path.container() : variable.path;
  const std::string& text = (container.has_elements() ? variable.path : container).text();
  const std::string name =
      is_plain(text) && variable.spelling != exact_name ? text : quote(text, '`');
  return variable.original ? "orig(" + name + ")" : name;
}

std::string print_subscript(const Expr& expr) {
  const Expr& sequence = expr->operands[0];
  if (sequence->op == Op::variable && sequence->original && is_wholly_original(expr)) {
    return "orig(" +
           print(change_variables(expr, [](Node& variable) { variable.original = false; }), 0) +
           ")";
  }
  std::string index = print(expr->operands[1], 0);
  index += expr->op == Op::slice ? " : " + print(expr->operands[2], 0) : "";
  const Path& path = sequence->path;
  const bool is_field = path.has(Path::Move::elements) && !path.ends_with(Path::Move::elements);
  if (is_field && expr->op == Op::element && !sequence->original &&
      sequence->spelling != exact_name && is_plain(path.text())) {
    return path.text_at(index);
  }
  // After a field of elements, `[0]` would read as more of the name.
  return print(sequence, atom_precedence, true) + "[" + (is_field && index == "0" ? "(0)" : index) +
         "]";
}

std::string print_operands(const Node& node) {
  std::vector<std::string> parts;
  // Once bound, unchanged() holds each variable's value on entry too.
  for (size_t i = 0; i < node.operands.size(); ++i) {
    const Expr& operand = node.operands[i];
    const bool is_pair = node.op == Op::unchanged && operand->op == Op::equal;
    parts.push_back(print(is_pair ? operand->operands[0] : operand, 0, expects_sequence(node, i)));
  }
  return join(parts, ", ");
}

/// C's precedence of these surprises readers, so their operands get parentheses anyway.
int operand_precedence(const Operator& outer, const Expr& operand, int least) {

  const bool surprises = (is_bitwise(outer.op) && operand->op != outer.op) ||
                         (is_comparison(outer.op) && is_comparison(operand->op)) ||
                         (outer.op == Op::logical_or && operand->op == Op::logical_and);
  return surprises ? unary_precedence : least;
}

std::string print_operation(const Node& node, const Operator& entry) {
  if (node.operands.size() == 1) {
    return std::string(entry.text) + print(node.operands[0], unary_precedence);
  }
  const int to_right = node.op == Op::implies ? 1 : 0;
  const auto operand = [&](size_t index, int least) {
    return print(node.operands[index], operand_precedence(entry, node.operands[index], least),
                 expects_sequence(node, index));
  };
  return fmt::format("{} {} {}", operand(0, entry.precedence + to_right), entry.text,
                     operand(1, entry.precedence + 1 - to_right));
}

std::string print_atom(const Expr& expr, bool as_sequence) {
  switch (expr->op) {
  case Op::integer:
    return expr->spelling.empty() ? to_string(expr->integer) : expr->spelling;
  case Op::real:
    return print_real(expr->real);
  case Op::list: {
    std::vector<std::string> elements(expr->list.size());
    std::ranges::transform(expr->list, elements.begin(),
                           [](int64_t each) { return std::to_string(each); });
    return expr->spelling.empty() ? "[" + join(elements, ", ") + "]" : expr->spelling;
  }
  case Op::variable:
    return print_variable(*expr, as_sequence);
  case Op::position:
    return expr->spelling.empty() ? "index" : expr->spelling;
  case Op::set:
    return "{" + print_operands(*expr) + "}";
  case Op::element:
  case Op::slice:
    return print_subscript(expr);
  case Op::calls: {
    std::vector<std::string> names = names_in(*expr);
    if (form_of(*expr) == CallForm::law) {
      return names[0];
    }
    for (std::string& name : names) {
      name = is_plain(name) ? name : quote(name);
    }
    return fmt::format("{}({})", expr->spelling, join(names, ", "));
  }
  case Op::at:
    return "at(" + print(expr->operands[0], 0) + ")";
  default:
    return fmt::format("{}({})", entry_for(named_forms, expr->op)->name, print_operands(*expr));
  }
}

std::string print(const Expr& expr, int least_precedence, bool as_sequence) {
  const Operator* entry = entry_for(operators, expr->op);
  const std::string text =
      entry != nullptr ? print_operation(*expr, *entry) : print_atom(expr, as_sequence);
  const int precedence = entry != nullptr        ? entry->precedence
                         : text.starts_with('*') ? unary_precedence
                                                 : atom_precedence;
  return precedence < least_precedence ? "(" + text + ")" : text;
}

std::string print_scalar(const Variable& variable, int64_t value) {
  if (variable.kind == Kind::real) {
    const auto number = std::bit_cast<double>(value);
    return std::isnan(number) ? "NaN" : print_real(number);
  }
  if ((variable.kind == Kind::pointer && value != 0) || variable.kind == Kind::opaque) {
    return fmt::format("{:#x}", static_cast<uint64_t>(value));
  }
  return print(
      literal(variable, variable.is_signed ? Wide{value} : Wide{static_cast<uint64_t>(value)}));
}

} // namespace

std::string print(const Expr& expr) {
  return print(expr, 0);
}

std::string print_value(const Variable& variable, const Column& column, size_t row) {
  if (column.presence[row] == Presence::missing) {
    return "(missing)";
  }
  if (!variable.is_sequence()) {
    return print_scalar(variable, column.values[row]);
  }
  const std::string size =
      "(" + count_of(static_cast<uint64_t>(column.values[row]), "element") + ")";
  if (column.presence[row] != Presence::present) {
    return column.presence[row] == Presence::too_long && column.values[row] == 0 ? "(too long)"
                                                                                 : size;
  }
  const size_t most = variable.shape == Shape::text ? 60 : 16;
  const std::span<const int64_t> all = column.sequence(row);
  const std::span<const int64_t> shown = all.first(std::min(all.size(), most));
  const std::string rest = shown.size() < all.size() ? "... " + size : "";
  if (variable.shape == Shape::text) {
    return quote(std::string(shown.begin(), shown.end())) + rest;
  }
  std::vector<std::string> elements(shown.size());
  std::ranges::transform(shown, elements.begin(),
                         [&](int64_t each) { return print_scalar(variable, each); });
  return "[" + join(elements, ", ") + "]" + rest;
}

} // namespace tacit::spec
