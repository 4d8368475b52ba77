// What a function does to a sequence as a whole: leaves it, permutes it, or changes only its end.
#include "inference/families/families.h"
#include "spec/expr/binder.h"

namespace tacit::inference {

using namespace spec;
using namespace trace;

void conjecture_frames(const Terms& terms, Candidates& out) {
  const Point& point = *terms.point;
  if (point.kind == PointKind::exit && point.footprint.has_all_writes) {
    if (const Expr frame = try_bind(modifies_of(point), point)) {
      out.push_back({.claim = frame, .topic = Topic::modifies, .surprise = 4});
    }
  }
  for (const SequenceTerm& sequence : terms.sequences) {
    const Expr& now = sequence.expr;
    const Expr& before = sequence.before;
    if (before == nullptr || (sequence.variable->read_only && !terms.all)) {
      continue;
    }
    out.push_back({.claim = make(Op::unchanged, {make(Op::equal, {now, before})}),
                   .topic = Topic::frame,
                   .surprise = 1});
    if (sequence.is_unchanged || (sequence.is_single && !terms.all)) {
      continue;
    }
    const Expr changed = make(Op::not_equal, {now, before});
    for (const auto& [op, a, b] : {std::tuple(Op::permutation, now, before),
                                   {Op::reversed, now, before},
                                   {Op::prefix, before, now},
                                   {Op::prefix, now, before},
                                   {Op::subset, before, now},
                                   {Op::subset, now, before}}) {
      if (op != Op::subset || sequence.variable->shape != Shape::text) {
        out.push_back(
            {.claim = make(op, {a, b}),
             .topic = Topic::sequence,
             .surprise = 1,
             .search_cost = op == Op::subset ? 3.0 : 1.0,
             .hard_cases =
                 op == Op::prefix && point.footprint.is_known
                     ? std::vector{changed, make(Op::greater, {make(Op::size, {a}), integer(0)})}
                     : std::vector{changed}});
      }
    }
  }
}

} // namespace tacit::inference
