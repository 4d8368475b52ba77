#include "review/doubts.h"

#include "base/among.h"
#include "base/text.h"
#include "spec/expr/printer.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacit::review {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

bool has_variable(const Expr& expr) {
  return has_op(expr, Op::variable);
}

/// Code usually demands that a pointer is not null, that a number has some sign, or that a text
/// continues with some character.
bool is_usual_constraint(const Expr& comparison) {
  const std::string limit =
      print(comparison->operands[has_variable(comparison->operands[0]) ? 1 : 0]);
  return limit.starts_with('\'') ? has_op(comparison, Op::element)
                                 : comparison->op != Op::equal && is_one_of(limit, "NULL 0 1 -1");
}

bool has_many_terms(const Expr& claim) {
  constexpr size_t most = 6;
  size_t variables = 0;
  for_each_variable(claim, [&](const Node& /*variable*/) { ++variables; });
  return is_comparison(claim->op) && variables > most;
}

bool compares_with_constant(const Expr& claim) {
  return is_comparison(claim->op) && !std::ranges::all_of(claim->operands, has_variable);
}

} // namespace

std::string doubt_about(const Invariant& line, const Spec& spec) {
  constexpr uint64_t few_runs = 10;
  if (!line.enforced || line.written || line.asserted || line.is_guarded ||
      line.expr->op == Op::modifies) {
    return "";
  }
  const std::vector<Expr> claims = simple_claims(line.expr);
  if (std::ranges::any_of(claims, has_many_terms)) {
    return "So many terms can fit the samples by chance.";
  }
  const auto odd = std::ranges::find_if(claims, [](const Expr& each) {
    return compares_with_constant(each) && !is_usual_constraint(each);
  });
  if (odd != claims.end() &&
      is_among(line.place.kind, {PointKind::entry, PointKind::object, PointKind::program})) {
    return (*odd)->op == Op::equal
               ? "The tests may only have kept to one mode: this value was always the same."
               : "This limit may be the tests', and not the code's.";
  }
  const std::string gap = fmt::format("{}: no run leaves by ", function_name(line.place.owner));
  const auto exit = std::ranges::find_if(
      spec.provenance.to_test, [&](const std::string& each) { return each.starts_with(gap); });
  const bool fixes_result = std::ranges::any_of(claims, [](const Expr& each) {
    return compares_with_constant(each) && std::ranges::any_of(each->operands, is_result);
  });
  if (exit != spec.provenance.to_test.end() && fixes_result) {
    return fmt::format("No run leaves by `{}`, which may break it.", exit->substr(gap.size()));
  }
  return line.runs < few_runs && spec.runs > 4 * few_runs
             ? fmt::format("It rests on only {}.", count_of(line.runs, "run"))
             : "";
}

} // namespace tacit::review
