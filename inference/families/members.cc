// A scalar that is among a sequence's elements, or never is.
#include "inference/families/families.h"

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

void conjecture_members(const Terms& terms, Candidates& out) {
  const double search_cost =
      std::log(static_cast<double>(terms.sequences.size() * terms.scalars.size() + 1));
  for (const SequenceTerm& sequence : terms.sequences) {
    const bool has_few_values = sequence.is_single || sequence.variable->kind == Kind::boolean ||
                                sequence.variable->shape == Shape::text;
    for (const Term& term : terms.scalars) {
      const bool is_plain =
          term.role == Term::Role::plain && term.is_primary && term.column != sequence.expr->column;
      const bool may_be_element = are_comparable(sequence, term) ||
                                  (terms.all && sequence.variable->size_group == any_group &&
                                   sequence.expr->type == term.type());
      if (!sequence.is_primary || has_few_values || !may_be_element || !(is_plain || terms.all)) {
        continue;
      }
      const Expr member = make(Op::member, {term.expr, sequence.expr});
      const double surprise = term.type() == Type::address ? 0.5 : by_shuffling;
      out.push_back({.claim = member,
                     .topic = Topic::sequence,
                     .surprise = surprise,
                     .search_cost = search_cost,
                     .least_distinct = 3});
      out.push_back({.claim = negation(member),
                     .topic = Topic::sequence,
                     .surprise = term.type() == Type::address ? 0 : by_shuffling,
                     .search_cost = search_cost,
                     .least_distinct = 3});
    }
  }
}

} // namespace tacit::inference
