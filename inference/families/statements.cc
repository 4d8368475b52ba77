// What the function's own assignments and returns suggest.
#include "inference/families/families.h"
#include "inference/terms/premises.h"
#include "spec/expr/binder.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

/// Null if the claim compares a variable with itself, or names one that nothing is learned about.
Expr tidy_claim(const Expr& claim, const Point& point) {
  const std::vector<size_t> columns = columns_of(claim);
  const Expr& target = claim->operands[0];
  if (columns.empty() || are_same(target, claim->operands[1]) ||
      std::ranges::any_of(columns,
                          [&](size_t column) { return point.variables[column].is_spare; })) {
    return nullptr;
  }
  if (target->op == Op::variable && point.variables[target->column].kind == Kind::boolean &&
      claim->operands[1]->op == Op::integer) {
    return claim->operands[1]->integer != 0 ? target : negation(target);
  }
  return as_comparison(claim, point);
}

/// A claim is not tested where a pointer on the way to one of its values is null.
bool is_trivially_true(const Expr& test, const Expr& claim) {
  bool is_on_the_way = false;
  if (test->op == Op::not_equal && test->operands[0]->op == Op::variable &&
      test->operands[1]->spelling == "NULL") {
    const Path& pointer = test->operands[0]->path;
    for_each_variable(claim, [&](const Node& each) {
      is_on_the_way = is_on_the_way || (each.path != pointer && covers(pointer, each.path));
    });
  }
  return is_on_the_way;
}

/// `a && b` for `!(!a || !b)`.
std::vector<Expr> tests_in(const Expr& premise) {
  const bool is_neither =
      premise->op == Op::logical_not && premise->operands[0]->op == Op::logical_or;
  if (!is_neither && premise->op != Op::logical_and) {
    return {premise};
  }
  std::vector<Expr> tests;
  for (const Expr& side : is_neither ? premise->operands[0]->operands : premise->operands) {
    std::ranges::copy(tests_in(is_neither ? negation(side) : side), std::back_inserter(tests));
  }
  return tests;
}

Expr tidy(const Expr& statement, const Point& point) {
  if (statement->op != Op::implies) {
    return tidy_claim(statement, point);
  }
  Expr claim = tidy_claim(statement->operands[1], point);
  std::vector<Expr> tests = tests_in(as_comparison(statement->operands[0], point));
  ExprSet seen;
  std::erase_if(tests, [&](const Expr& test) {
    return claim == nullptr || is_trivially_true(test, claim) || !seen.insert(test).second;
  });
  const auto is_spare = [&](size_t column) { return point.variables[column].is_spare; };
  if (std::ranges::any_of(columns_of(statement), is_spare)) {
    return nullptr;
  }
  return tests.empty() ? claim : make(Op::implies, {conjunction(tests), claim});
}

} // namespace

void conjecture_statements(const Terms& terms, Candidates& out) {
  const Point& point = *terms.point;
  if (point.kind != PointKind::exit) {
    return;
  }
  for (const std::vector<std::string>* list :
       {&point.footprint.statements, &point.footprint.guesses}) {
    for (const std::string& text : *list) {
      const Expr bound = parse_and_bind(text, point);
      const Expr claim = bound == nullptr ? nullptr : tidy(bound, point);
      if (claim != nullptr && list == &point.footprint.statements) {
        out.push_back(
            {.claim = claim, .topic = Topic::equation, .surprise = 4, .is_in_code = true});
      } else if (claim != nullptr && columns_of(claim).size() > 1) {
        out.push_back({.claim = claim, .topic = Topic::equation, .surprise = 1});
      }
    }
  }
}

} // namespace tacit::inference
