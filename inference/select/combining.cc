// Findings are sorted into the order in which they are printed, and each is then merged into the
// first earlier line that can absorb it. A combined line has the weaker evidence of its parts.
#include "inference/select/combining.h"

#include "spec/expr/printer.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace base;

namespace {

constexpr size_t max_frame_width = 72;
constexpr size_t max_joined_width = 96;

Expr join_range(const Expr& lower, const Expr& upper) {
  if (lower->op == Op::all && upper->op == Op::all) {
    const Expr inner = join_range(lower->operands[0], upper->operands[0]);
    return inner == nullptr ? nullptr : make(Op::all, {inner});
  }
  const bool is_range = (lower->op == Op::greater || lower->op == Op::greater_equal) &&
                        (upper->op == Op::less || upper->op == Op::less_equal) &&
                        are_same(lower->operands[0], upper->operands[0]) &&
                        (columns_of(lower->operands[1]).empty() ||
                         columns_of(lower->operands[1]) == columns_of(upper->operands[1]));
  return is_range
             ? make(Op::logical_and,
                    {make(mirrored(lower->op), {lower->operands[1], lower->operands[0]}), upper})
             : nullptr;
}

bool equates_variables(const Expr& claim) {
  return claim->op == Op::equal && claim->operands[0]->op == Op::variable &&
         claim->operands[1]->op == Op::variable;
}

/// One claim that says what both do, or null.
Expr join_claims(const Expr& a, const Expr& b) {
  if (a->op == Op::unchanged && b->op == Op::unchanged) {
    std::vector<Expr> all = a->operands;
    all.insert(all.end(), b->operands.begin(), b->operands.end());
    const Expr joined = make(Op::unchanged, all);
    return print(joined).size() <= max_frame_width ? joined : nullptr;
  }
  if (const Expr first = conjuncts(a)[0]; equates_variables(first) && equates_variables(b) &&
                                          are_same(first->operands[0], b->operands[0])) {
    return make(Op::logical_and, {a, b});
  }
  const Expr range = join_range(a, b);
  return range != nullptr ? range : join_range(b, a);
}

/// A type's line is checked in the functions that touch all of its fields, and there may be none.
bool is_checked_somewhere(const Expr& line, const PointFindings& point) {
  const auto has_its_variables = [&](const trace::PointPtr& description) {
    return std::ranges::all_of(columns_of(line), [&](size_t column) {
      const std::optional<size_t> own = description->find(point.point->variables[column].path);
      return own && !description->variables[*own].is_spare;
    });
  };
  return !trace::is_shared(point.point->kind) ||
         std::ranges::any_of(point.descriptions, has_its_variables);
}

bool absorb(Finding& into, const Finding& other, bool joins_any, const PointFindings& point) {
  if (into.enforced != other.enforced || into.asserted != other.asserted ||
      into.is_guarded != other.is_guarded ||
      !are_same(premise_of(into.expr), premise_of(other.expr))) {
    return false;
  }
  Expr joined = join_claims(claim_of(into.expr), claim_of(other.expr));
  if (joined == nullptr && joins_any && into.is_detail == other.is_detail) {
    std::vector<Expr> parts = conjuncts(claim_of(into.expr));
    std::ranges::copy(conjuncts(claim_of(other.expr)), std::back_inserter(parts));
    joined = conjunction(parts);
    const bool belong_together = premise_of(into.expr) != nullptr ||
                                 (into.topic == Topic::null && other.topic == Topic::null) ||
                                 (into.kind.is_in_code && other.kind.is_in_code);
    if (!belong_together ||
        print(into.expr).size() + print(claim_of(other.expr)).size() > max_joined_width) {
      return false;
    }
  }
  if (joined == nullptr) {
    return false;
  }
  const Expr line =
      into.expr->op == Op::implies ? make(Op::implies, {into.expr->operands[0], joined}) : joined;
  if (!is_checked_somewhere(line, point)) {
    return false;
  }
  into.expr = line;
  into.is_detail = into.is_detail && other.is_detail;
  into.has_gaps = into.has_gaps || other.has_gaps;
  into.worth = std::max(into.worth, other.worth);
  into.is_clear_cut = into.is_clear_cut && other.is_clear_cut;
  into.topic = std::min(into.topic, other.topic);
  into.support.runs = std::min(into.support.runs, other.support.runs);
  into.support.samples = std::min(into.support.samples, other.support.samples);
  return true;
}

} // namespace

void combine_lines(PointFindings& point) {
  std::vector<Finding>& findings = point.findings;
  // The order does not depend on the evidence, so more runs do not reshuffle a spec.
  const auto key = [](const Finding& each) {
    const bool is_conditional = each.expr->op == Op::implies;
    return std::tuple(!each.enforced, is_among(each.topic, {Topic::frame, Topic::modifies}),
                      is_conditional, is_conditional ? print(each.expr->operands[0]) : "",
                      each.topic, columns_of(claim_of(each.expr)), print(each.expr));
  };
  std::vector<std::pair<decltype(key(findings[0])), Finding>> sorted;
  sorted.reserve(findings.size());
  for (Finding& finding : findings) {
    sorted.emplace_back(key(finding), std::move(finding));
  }
  std::ranges::sort(sorted, {}, [](const auto& each) -> const auto& { return each.first; });
  std::vector<Finding> folded(sorted.size());
  std::ranges::transform(sorted, folded.begin(), [](auto& each) { return std::move(each.second); });
  // The ends of a range find each other before anything else joins them.
  for (const bool is_loose : {false, point.point->footprint.is_known}) {
    std::vector<Finding> fewer;
    for (const Finding& finding : folded) {
      if (std::ranges::none_of(
              fewer, [&](Finding& each) { return absorb(each, finding, is_loose, point); })) {
        fewer.push_back(finding);
      }
    }
    folded = std::move(fewer);
  }
  findings = std::move(folded);
}

} // namespace tacit::inference
