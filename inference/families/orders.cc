// Equality and order between two comparable terms.
#include "inference/families/families.h"
#include "inference/terms/relations.h"

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

std::optional<Op> order_of(const PairSummary& summary) {
  const Range& difference = summary.difference;
  if (difference.greatest <= 0) {
    return difference.least == 0 ? Op::equal : summary.any_equal ? Op::less_equal : Op::less;
  }
  if (difference.least >= 0) {
    return summary.any_equal ? Op::greater_equal : Op::greater;
  }
  return summary.any_equal ? std::nullopt : std::optional(Op::not_equal);
}

/// A derived value is worth ordering only as a bound on all elements, or as one against a key.
bool is_worth_ordering(const View& view, const Term& a, Op op, const Term& b) {
  using Role = Term::Role;
  if (a.is_basic() && b.is_basic()) {
    return true;
  }
  const Term& plain = a.is_basic() ? a : b;
  const Term& derived = a.is_basic() ? b : a;
  if (!plain.is_basic()) {
    return false;
  }
  if (derived.role == Role::element) {
    return plain.variable->by_value &&
           (view.point().kind != PointKind::entry || view.premise != View::Premise::none);
  }
  return relation(a, op, b)->op == Op::all;
}

void propose_equality(const View& view, const Term& a, const Term& b, double search_cost,
                      Candidates& out) {
  if (is_post_state_of(a, b)) {
    if (view.terms.all || !a.variable->read_only) {
      out.push_back({.claim = relation(a, Op::equal, b), .topic = Topic::frame, .surprise = 1});
    }
    return;
  }
  if (a.is_input && !b.is_input) {
    propose_equality(view, b, a, search_cost, out);
    return;
  }
  const bool is_address = a.type() == Type::address;
  out.push_back({.claim = relation(a, Op::equal, b),
                 .topic = Topic::equation,
                 .surprise = is_address ? 0.7 : by_shuffling,
                 .search_cost = is_address ? 0 : search_cost,
                 .least_distinct = is_address ? 0U : 2U});
}

} // namespace

void propose_orders(const View& view, Candidates& out) {
  const double search_cost =
      std::log(static_cast<double>(1 + view.pairs.size() + view.equals.size()));
  for (const auto& [leader, term] : view.equals) {
    propose_equality(view, *leader, *term, search_cost, out);
  }
  for (const auto& [a, b, summary, is_primary] : view.pairs) {
    const std::optional<Op> op = order_of(summary);
    if (op == Op::equal) {
      propose_equality(view, *a->term, *b->term, search_cost, out);
      continue;
    }
    if (a->type() == Type::address) {
      if (!summary.any_equal && view.terms.all) {
        out.push_back({.claim = relation(*a->term, Op::not_equal, *b->term),
                       .topic = Topic::order,
                       .surprise = 0});
      }
      continue;
    }
    // If the ranges do not overlap, the two bounds already imply the order.
    const bool is_same_variable = is_post_state_of(*a->term, *b->term);
    const bool are_apart = a->summary.range.greatest < b->summary.range.least ||
                           b->summary.range.greatest < a->summary.range.least;
    const bool says_little =
        (op == Op::not_equal && !is_primary) || (are_apart && !is_same_variable);
    if (!op || says_little ||
        (!view.terms.all && !is_worth_ordering(view, *a->term, *op, *b->term))) {
      continue;
    }
    Candidate order{.claim = relation(*a->term, *op, *b->term),
                    .topic = Topic::order,
                    .surprise = by_shuffling,
                    .search_cost = is_same_variable ? 0 : search_cost};
    const bool is_strict = op == Op::less || op == Op::greater;
    if (is_strict) {
      Candidate weaker = order;
      weaker.claim =
          relation(*a->term, op == Op::less ? Op::less_equal : Op::greater_equal, *b->term);
      if (!view.terms.all) {
        out.push_back(weaker);
      }
    }
    // A strict order is informative only if the two values often come within 1 of each other.
    if (is_strict && a->type() == Type::integer) {
      order.hard_cases = {make(Op::equal, {make(Op::subtract, {a->expr(), b->expr()}),
                                           integer(op == Op::less ? -1 : 1)})};
    }
    out.push_back(order);
  }
}

} // namespace tacit::inference
