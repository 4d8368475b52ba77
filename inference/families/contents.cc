// Sequences and strings that take one value or a few, small sets of elements, and common prefixes.
#include "inference/families/families.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using Contents = std::vector<std::span<const int64_t>>;

constexpr size_t max_contents = 3;
constexpr size_t max_shown_elements = 16;
constexpr size_t max_shown_characters = 60;
constexpr size_t least_prefix = 2;

void propose_whole(const View& view, const SequenceTerm& sequence, Contents few, Candidates& out) {
  const bool is_text = sequence.variable->shape == Shape::text;
  std::ranges::sort(few, std::ranges::lexicographical_compare);
  Candidate candidate{.topic = Topic::value, .surprise = few.size() == 1 ? 0.7 : 1};
  std::vector<Expr> members;
  for (const std::span<const int64_t> each : few) {
    if (each.size() > (is_text ? max_shown_characters : max_shown_elements) && !view.terms.all &&
        view.point().kind != PointKind::program) {
      return;
    }
    members.push_back(list(each, is_text));
    candidate.hard_cases.push_back(make(Op::equal, {sequence.expr, members.back()}));
  }
  candidate.claim = few.size() == 1 ? candidate.hard_cases[0]
                                    : make(Op::member, {sequence.expr, make(Op::set, members)});
  // A string that never varied is more often a path or a name than a fact about the code.
  candidate.is_incidental = is_text && sequence.is_input && view.point().kind != PointKind::table;
  out.push_back(candidate);
}

void propose_elements(const SequenceTerm& sequence, const Contents& all, Candidates& out) {
  ValueSummary summary;
  Values values;
  for (size_t i = 0; i < all.size() && summary.has_set(); ++i) {
    if (i == 0 || all[i].data() != all[i - 1].data()) {
      values.values.assign(all[i].begin(), all[i].end());
      values.present.assign(all[i].size(), 1);
      summary.add(values, Type::address);
    }
  }
  if (!summary.has_set() || summary.set.empty() || sequence.variable->kind == Kind::boolean) {
    return;
  }
  Candidate set{.topic = Topic::value, .surprise = 1};
  std::vector<Expr> members;
  for (const Wide value : summary.set) {
    members.push_back(literal(*sequence.variable, value));
    set.hard_cases.push_back(make(Op::member, {members.back(), sequence.expr}));
  }
  set.claim = make(Op::all, {members.size() == 1
                                 ? make(Op::equal, {sequence.expr, members[0]})
                                 : make(Op::member, {sequence.expr, make(Op::set, members)})});
  set.is_incidental = members.size() > 2 && sequence.variable->kind != Kind::enumeration;
  out.push_back(set);
}

void propose_prefix(const SequenceTerm& sequence, const Contents& all, Candidates& out) {
  std::span<const int64_t> common = all[0];
  for (const std::span<const int64_t> each : all) {
    common = {common.begin(), std::ranges::mismatch(common, each).in1};
  }
  if (common.size() >= least_prefix && common.size() <= max_shown_characters) {
    out.push_back({.claim = make(Op::prefix, {list(common, true), sequence.expr}),
                   .topic = Topic::sequence,
                   .surprise = 0.7,
                   .least_distinct = 2 * max_contents,
                   .is_incidental = sequence.is_input});
  }
}

} // namespace

void propose_contents(const View& view, Candidates& out) {
  for (const SequenceTerm& sequence : view.terms.sequences) {
    const bool says_nothing =
        sequence.is_single || (view.premise != View::Premise::none && sequence.is_constant);
    const bool is_wanted = (!says_nothing || view.terms.all) && view.wants(sequence.is_input);
    if (view.terms.retention != Retention::complete || sequence.expr->type != Type::integer ||
        !is_wanted) {
      continue;
    }
    const Column& column = view.block.columns[sequence.expr->column];
    Contents all;
    Contents few;
    for (const uint32_t row : view.rows) {
      if (column.presence[row] == Presence::present) {
        const std::span<const int64_t> elements = all.emplace_back(column.sequence(row));
        const auto is_same = [&](std::span<const int64_t> each) {
          return each.size() == elements.size() &&
                 (each.data() == elements.data() || std::ranges::equal(each, elements));
        };
        if (few.size() <= max_contents && std::ranges::none_of(few, is_same)) {
          few.push_back(elements);
        }
      }
    }
    if (!few.empty() && few.size() <= max_contents) {
      propose_whole(view, sequence, few, out);
    }
    if (sequence.variable->shape != Shape::text && !all.empty() &&
        (view.terms.all || view.premise == View::Premise::none)) {
      propose_elements(sequence, all, out);
    } else if (sequence.variable->shape == Shape::text && few.size() > max_contents) {
      propose_prefix(sequence, all, out);
    }
  }
}

} // namespace tacit::inference
