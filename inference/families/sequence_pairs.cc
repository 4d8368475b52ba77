// Relations between two sequences or strings.
#include "inference/families/families.h"

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

void conjecture_sequence_pairs(const Terms& terms, Candidates& out) {
  const double search_cost = 2 * std::log(static_cast<double>(terms.sequences.size() + 1)) + 2;
  for (const SequenceTerm& a : terms.sequences) {
    for (const SequenceTerm& b : terms.sequences) {
      const bool is_stated_here =
          !a.is_input || !b.is_input || terms.point->kind == PointKind::entry;
      const bool says_nothing =
          a.is_constant || b.is_constant || a.is_single || b.is_single || !is_stated_here;
      const bool is_candidate_pair =
          &a < &b && a.is_primary && b.is_primary && are_comparable(a, b);
      if (!is_candidate_pair || (says_nothing && !terms.all) || (a.is_single && b.is_single)) {
        continue;
      }
      const auto add = [&](const Expr& claim) {
        out.push_back({.claim = claim,
                       .topic = Topic::sequence,
                       .surprise = by_shuffling,
                       .search_cost = search_cost,
                       .least_distinct = 4});
      };
      const auto add_pairwise = [&](Op op) {
        const Expr each = make(Op::all, {make(op, {a.expr, b.expr})});
        // Shuffled rows have different sizes, so shuffling would give this claim the credit for the
        // sizes being equal.
        const bool rises = op == Op::less || op == Op::less_equal;
        const Expr overlap = make(Op::greater, {make(Op::max, {rises ? a.expr : b.expr}),
                                                make(Op::min, {rises ? b.expr : a.expr})});
        out.push_back({.claim = each,
                       .topic = Topic::sequence,
                       .surprise = 0.3,
                       .search_cost = search_cost,
                       .hard_cases = {overlap},
                       .least_distinct = 4});
      };
      const bool is_post_state_of = a.variable->path == b.variable->path;
      if (!is_post_state_of) {
        add(make(Op::equal, {a.expr, b.expr}));
        for (const Op op :
             {Op::reversed, Op::permutation, Op::prefix, Op::subsequence, Op::subset}) {
          // Cursors into one text are parts of each other, which says little.
          const bool are_fields =
              a.variable->path.has_fields() || !is_in_function(terms.point->kind);
          const bool is_usual_for_texts =
              op == Op::subset ||
              (op == Op::subsequence && are_fields && terms.point->kind != PointKind::table);
          if (!terms.all && a.variable->shape == Shape::text && is_usual_for_texts) {
            continue;
          }
          add(make(op, {a.expr, b.expr}));
          if (op != Op::reversed && op != Op::permutation) {
            add(make(op, {b.expr, a.expr}));
          }
        }
      }
      if (terms.all) {
        add(make(Op::not_equal, {a.expr, b.expr}));
        add(make(Op::all, {make(Op::not_equal, {a.expr, b.expr})}));
      }
      for (const Op op : {Op::less, Op::less_equal, Op::greater, Op::greater_equal}) {
        if (a.expr->type != Type::address && (terms.all || a.variable->shape == Shape::text)) {
          add(make(op, {a.expr, b.expr}));
        }
        if (a.expr->type != Type::address && a.variable->shape != Shape::text) {
          add_pairwise(op);
        }
      }
    }
  }
}

} // namespace tacit::inference
