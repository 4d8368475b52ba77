#include "inference/search/line_facts.h"

#include <algorithm>
#include <climits>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

Topic topic_of_outcome(const Expr& outcome) {
  if (outcome->op == Op::unchanged) {
    return Topic::frame;
  }
  if (columns_of(outcome).size() > 1) {
    return Topic::equation;
  }
  const bool is_null = has_node(outcome, [](const Node& node) { return node.spelling == "NULL"; });
  return is_null ? Topic::null : Topic::value;
}

} // namespace

bool holds_characters(const Variable& variable) {
  const bool is_element = variable.path.ends_with(Path::Move::subscript) ||
                          variable.path.ends_with(Path::Move::elements);
  return variable.kind == Kind::character ||
         (variable.kind == Kind::integer && variable.bits == CHAR_BIT && is_element);
}

LineFacts::LineFacts(const SearchContext& context, const Candidate& proposed)
    : SearchContext(context), candidate(proposed), claim(proposed.claim),
      topic(proposed.topic == Topic::rule ? topic_of_outcome(claim) : proposed.topic) {
  if (topic != Topic::modifies && claim->op != Op::calls) {
    columns = columns_of(claim);
  }
  for (const size_t column : columns) {
    variables.push_back(&point.variables[column]);
    has_output = has_output || is_output(column);
  }
}

bool LineFacts::relates_paths() const {
  return std::ranges::any_of(variables,
                             [&](const Variable* each) { return each->path != subject().path; });
}

bool LineFacts::all_are(uint8_t touches) const {
  return std::ranges::all_of(variables,
                             [&](const Variable* each) { return (each->touches & touches) != 0; });
}

bool LineFacts::any_is(uint8_t touches) const {
  return std::ranges::any_of(variables,
                             [&](const Variable* each) { return (each->touches & touches) != 0; });
}

bool LineFacts::has_kind(Kind kind) const {
  return std::ranges::count(variables, kind, &Variable::kind) > 0;
}

bool LineFacts::has_step(Path::Move move) const {
  return std::ranges::any_of(variables, [&](const Variable* each) { return each->path.has(move); });
}

bool LineFacts::has_characters() const {
  return !has_op(claim, Op::size) && std::ranges::any_of(variables, [](const Variable* each) {
    return holds_characters(*each);
  });
}

bool LineFacts::has_order() const {
  return has_node(claim, [](const Node& node) {
    return is_among(node.op,
                    {Op::less, Op::less_equal, Op::greater, Op::greater_equal, Op::min, Op::max});
  });
}

bool LineFacts::is_output(size_t column) const {
  if (!roles.is_output(column) || !is_conditional() || topic == Topic::frame) {
    return roles.is_output(column);
  }
  return (tester.rows_changing(column) & training.rows)
             .common(tester.rows_where(candidate.premise)) > 0;
}

} // namespace tacit::inference
