#include "base/text.h"
#include "spec/expr/printer.h"
#include "spec/expr/syntax.h"
#include "spec/file/spec_file.h"
#include "trace/daikon/writer.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

std::string contents(const Expr& sequence) {
  return print(
      change_variables(sequence, [](Node& variable) { variable.path = variable.path.contents(); }));
}

std::string operand(const Expr& expr) {
  return expr->spelling == "NULL" ? "null"
         : expr->op == Op::size   ? "size(" + contents(expr->operands[0]) + ")"
                                  : print(expr);
}

std::string one_of(const Expr& set) {
  std::vector<std::string> members(set->operands.size());
  std::ranges::transform(set->operands, members.begin(), operand);
  return "one of { " + join(members, ", ") + " }";
}

std::string sign_of(Op op) {
  return std::string(entry_for(operators, op)->text);
}

bool names_elements(const Expr& expr) {
  return expr->op == Op::variable && expr->path.has_elements();
}

/// Whatever Daikon has no notation for stays as the spec writes it.
std::string print_claim(const Expr& claim) {
  const bool ranges = claim->op == Op::all;
  const Expr& inner = ranges ? claim->operands[0] : claim;
  const std::vector<Expr>& sides = inner->operands;
  if (claim->op == Op::sorted || claim->op == Op::descending) {
    return contents(sides[0]) + (claim->op == Op::sorted ? " sorted by <=" : " sorted by >=");
  }
  if (claim->op == Op::reversed) {
    return contents(sides[0]) + " is the reverse of " + contents(sides[1]);
  }
  if ((!is_comparison(inner->op) && inner->op != Op::member) ||
      (ranges && !names_elements(sides[0]))) {
    return print(claim);
  }
  const bool is_pairwise = ranges && names_elements(sides[1]);
  const std::string left = operand(sides[0]) + (ranges && !is_pairwise ? " elements " : " ");
  if (inner->op == Op::member) {
    return left + (sides[1]->op == Op::set ? one_of(sides[1]) : "in " + contents(sides[1]));
  }
  const bool is_simple = std::ranges::none_of(sides, [](const Expr& side) {
    return is_comparison(side->op) || side->op == Op::member || is_bitwise(side->op) ||
           is_connective(side->op);
  });
  return is_simple ? left + sign_of(inner->op) + " " + operand(sides[1]) +
                         (is_pairwise ? " (elementwise)" : "")
                   : print(claim);
}

} // namespace

std::string print_spec_as_daikon(const Spec& spec) {
  constexpr size_t rule_width = 75;
  std::string text;
  const Place* previous = nullptr;
  for (const Invariant& invariant : spec.invariants) {
    const Place& place = invariant.place;
    if (spans_calls(place.kind)) {
      continue; // Daikon has no point for it
    }
    if (previous == nullptr || *previous != place) {
      text += std::string(rule_width, '=') + "\n" +
              printable(daikon_point_name(place.kind, place.owner, place.label)) + "\n";
    }
    previous = &place;
    const bool is_conditional = invariant.expr->op == Op::implies;
    for (const Expr& claim :
         simple_claims(is_conditional ? invariant.expr->operands[1] : invariant.expr)) {
      text += is_conditional
                  ? fmt::format("({})  ==>  ({})\n", print_claim(invariant.expr->operands[0]),
                                print_claim(claim))
                  : print_claim(claim) + "\n";
    }
  }
  return text;
}

} // namespace tacit::spec
