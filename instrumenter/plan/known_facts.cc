#include "instrumenter/plan/known_facts.h"

namespace tacit::instrumenter {

namespace {

constexpr size_t max_known_facts = 16;
constexpr size_t max_allowed_values = 8;

/// With any constant on the right, and otherwise with the lesser value on the left.
spec::Expr in_usual_order(const spec::Expr& fact) {
  using enum spec::Op;
  const spec::Expr& left = fact->operands[0];
  const spec::Expr& right = fact->operands[1];
  const bool is_backward = right->op != integer && (left->op == integer || fact->op == greater ||
                                                    fact->op == greater_equal);
  return is_backward ? spec::make(spec::mirrored(fact->op), {right, left}) : fact;
}

spec::Expr without_strictness(const spec::Expr& fact) {
  using enum spec::Op;
  return fact->op == less || fact->op == greater
             ? spec::make(fact->op == less ? less_equal : greater_equal, fact->operands)
             : fact;
}

/// A fact that follows from either of the two, or null.
spec::Expr common_to(const spec::Expr& a, const spec::Expr& b) {
  if (spec::are_same(a, b)) {
    return a;
  }
  if (spec::are_same(without_strictness(a), without_strictness(b))) {
    return without_strictness(a);
  }
  std::vector<spec::Expr> values = values_allowed_by(a);
  const std::vector<spec::Expr> others = values_allowed_by(b);
  if (values.empty() || others.empty() || !spec::are_same(a->operands[0], b->operands[0])) {
    return nullptr;
  }
  values.insert(values.end(), others.begin(), others.end());
  std::ranges::sort(values, {}, &spec::Node::integer);
  values.erase(std::unique(values.begin(), values.end(), spec::are_same), values.end());
  return values.size() <= max_allowed_values
             ? spec::make(spec::Op::member, {a->operands[0], spec::make(spec::Op::set, values)})
             : nullptr;
}

} // namespace

std::vector<spec::Expr> values_allowed_by(const spec::Expr& fact) {
  if (fact->op == spec::Op::member) {
    return fact->operands[1]->operands;
  }
  if (fact->op == spec::Op::equal && fact->operands[1]->op == spec::Op::integer) {
    return {fact->operands[1]};
  }
  return {};
}

KnownFacts KnownFacts::unreachable() {
  KnownFacts none;
  none.is_reachable_ = false;
  return none;
}

void KnownFacts::add(const spec::Expr& fact) {
  const spec::Expr usual = in_usual_order(fact);
  std::erase_if(facts_, std::bind_front(spec::are_same, usual));
  if (facts_.size() == max_known_facts) {
    facts_.erase(facts_.begin());
  }
  facts_.push_back(usual);
}

void KnownFacts::forget(const Names& changed) {
  const bool has_memory_changed = changed.contains(any_memory);
  const auto has_changed = [&](const spec::Node& node) {
    const bool is_in_memory = node.op == spec::Op::variable
                                  ? !node.path.steps().empty()
                                  : node.op == spec::Op::element || node.op == spec::Op::size;
    if (has_memory_changed && is_in_memory) {
      return true;
    }
    return node.op == spec::Op::variable &&
           (changed.contains(node.path.root()) ||
            std::ranges::any_of(node.path.steps(),
                                [&](const auto& step) { return changed.contains(step.name); }));
  };
  std::erase_if(facts_, [&](const spec::Expr& fact) { return spec::has_node(fact, has_changed); });
}

void KnownFacts::join(const KnownFacts& other) {
  if (!is_reachable_ || !other.is_reachable_) {
    *this = is_reachable_ ? *this : other;
    return;
  }
  for (const spec::Expr& own : std::exchange(facts_, {})) {
    for (const spec::Expr& theirs : other.facts_) {
      if (const spec::Expr common = common_to(own, theirs)) {
        add(common);
      }
    }
  }
}

} // namespace tacit::instrumenter
