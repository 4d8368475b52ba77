#include "instrumenter/enforce/line_groups.h"

#include <algorithm>

namespace tacit::instrumenter {

using namespace spec;

namespace {

std::vector<Lines> group_neighbours(Lines lines,
                                    bool (*are_alike)(const CheckedLine&, const CheckedLine&)) {
  std::vector<Lines> groups;
  while (!lines.empty()) {
    size_t count = 1;
    while (count < lines.size() && are_alike(lines[0], lines[count])) {
      ++count;
    }
    groups.push_back(lines.first(count));
    lines = lines.subspan(count);
  }
  return groups;
}

} // namespace

void add_needs(const Expr& expr, Needs& needs) {
  if (expr->op == Op::variable) {
    needs[expr->column] = true;
  } else if (expr->op == Op::size && expr->operands[0]->op == Op::variable) {
    needs.try_emplace(expr->operands[0]->column, false);
    return;
  }
  for (const Expr& operand : expr->operands) {
    add_needs(operand, needs);
  }
}

Needs needs_of(const Expr& expr) {
  Needs needs;
  add_needs(expr, needs);
  return needs;
}

std::vector<Lines> group_by_object(Lines lines) {
  return group_neighbours(
      lines, [](const CheckedLine& a, const CheckedLine& b) { return a.object == b.object; });
}

std::vector<Lines> group_by_premise(Lines lines) {
  return group_neighbours(lines, [](const CheckedLine& a, const CheckedLine& b) {
    const Expr first = premise_of(a.expr);
    const Expr second = premise_of(b.expr);
    // A type's lines name its fields alike, whichever columns those are in.
    const auto view_of = [](const CheckedLine& line) {
      return line.shared ? line.shared->first : SIZE_MAX;
    };
    return first != nullptr && second != nullptr && view_of(a) == view_of(b) &&
           are_same(first, second);
  });
}

bool is_settled_on_entry(const CheckedLine& line, Lines on_entry) {
  const auto is_of_variable = [](const Expr& pair) {
    return pair->operands[0]->op == Op::variable;
  };
  if (line.expr->op == Op::unchanged) {
    return std::ranges::all_of(line.expr->operands, is_of_variable);
  }
  return line.shared && std::ranges::count(on_entry, line.shared, &CheckedLine::shared) > 0;
}

} // namespace tacit::instrumenter
