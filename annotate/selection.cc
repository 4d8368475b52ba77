// An assert that fails stops the program, where a line of a spec only raises an alarm. So a
// suggestion needs more than being enforced: nothing about it may look like an accident of the
// tests.
#include "annotate/selection.h"

#include "review/doubts.h"
#include "spec/file/ranking.h"

#include <algorithm>

namespace tacit::annotate {

using namespace spec;

namespace {

/// A large number without a name is as likely to come from the tests as from the code.
bool has_a_bare_number(const Expr& expr) {
  return has_node(expr, [](const Node& node) {
    return node.op == Op::integer && node.spelling.empty() &&
           (node.integer < -1 || node.integer > 1);
  });
}

/// Of a type's lines, only a relation between its fields is worth an assert.
bool relates_fields(const Expr& line) {
  const auto relates = [](const Expr& claim) {
    return is_comparison(claim->op) && has_op(claim->operands[0], Op::variable) &&
           has_op(claim->operands[1], Op::variable);
  };
  return std::ranges::any_of(separate_claims(line), relates);
}

bool is_worth_suggesting(const Invariant& line, const Spec& spec) {
  return line.enforced && !line.is_detail && !line.asserted && !has_a_bare_number(line.expr) &&
         !has_op(line.expr, Op::element) && // its bounds checks would be longer than the claim
         (line.place.kind != trace::PointKind::object || relates_fields(line.expr)) &&
         review::doubt_about(line, spec).empty();
}

} // namespace

void choose_lines(Spec& spec) {
  std::erase_if(spec.invariants, [&](const Invariant& line) {
    return is_a_suggestion(line) && !is_worth_suggesting(line, spec);
  });
  std::vector<Invariant> chosen;
  std::ranges::remove_copy_if(spec.invariants, std::back_inserter(chosen), is_a_suggestion);
  for (const RankedLine& each : rank_lines(spec)) {
    if (is_a_suggestion(spec.invariants[each.line])) {
      chosen.push_back(spec.invariants[each.line]);
    }
  }
  spec.invariants = std::move(chosen);
}

} // namespace tacit::annotate
