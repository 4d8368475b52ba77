// Runs the families that families.def lists.
#include "inference/families/families.h"

#include "trace/model/measures.h"

namespace tacit::inference {

using namespace spec;
using namespace trace;

Candidates propose(const View& view) {
  Candidates candidates;
  if (const PointKind kind = view.point().kind; spans_calls(kind)) {
    (kind == PointKind::order ? propose_call_orders : propose_call_relations)(view, candidates);
    return candidates;
  }
  if (is_walk(view.point())) {
    propose_links(view, candidates);
    return candidates;
  }
#define TACIT_PROPOSES(name)                                                                       \
  if (view.terms.retention == Retention::complete) {                                               \
    name(view, candidates);                                                                        \
  }
#define TACIT_PROPOSES_FROM_SUMMARIES(name) name(view, candidates);
#define TACIT_CONJECTURES(name)
#include "inference/families/families.def"
  return candidates;
}

Candidates conjecture(const Terms& terms) {
  Candidates candidates;
  if (terms.retention != Retention::mixed && !is_walk(*terms.point)) {
#define TACIT_PROPOSES(name)
#define TACIT_PROPOSES_FROM_SUMMARIES(name)
#define TACIT_CONJECTURES(name) name(terms, candidates);
#include "inference/families/families.def" // NOLINT(readability-duplicate-include)
  }
  return candidates;
}

bool is_worth_a_premise(const Candidate& conjecture) {
  const Op op = conjecture.claim->op;
  if (conjecture.is_in_code || conjecture.reason != Reason::samples) {
    return false;
  }
  return (op == Op::unchanged && conjecture.topic != Topic::modifies) || op == Op::member ||
         op == Op::logical_not || op == Op::equal ||
         (op == Op::prefix && !conjecture.hard_cases.empty());
}

} // namespace tacit::inference
