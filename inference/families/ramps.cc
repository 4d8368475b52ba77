// Elements that are a polynomial of their index, of degree 1 or 2.
#include "inference/families/families.h"
#include "inference/terms/numbers.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t least_elements = 4;

/// Null unless the first three elements give integer coefficients, and the fourth agrees with them.
Expr polynomial_through(std::span<const int64_t> elements) {
  const Wide constant = elements[0];
  const Wide bend = Wide{elements[2]} - 2 * Wide{elements[1]} + constant;
  const Wide square = bend / 2;
  const Wide slope = elements[1] - constant - square;
  if (bend % 2 != 0 || (square == 0 && slope == 0) ||
      elements[3] != 9 * square + 3 * slope + constant) {
    return nullptr;
  }
  const Expr index = make(Op::position, {});
  Expr sum = square == 0 ? nullptr : scaled(square, make(Op::multiply, {index, index}));
  if (sum == nullptr) {
    sum = scaled(slope, index);
  } else if (slope != 0) {
    sum =
        make(slope > 0 ? Op::add : Op::subtract, {sum, scaled(slope > 0 ? slope : -slope, index)});
  }
  return plus(sum, constant);
}

} // namespace

void propose_ramps(const View& view, Candidates& out) {
  for (const SequenceTerm& sequence : view.terms.sequences) {
    if (view.terms.retention != Retention::complete || view.premise != View::Premise::none ||
        sequence.variable->kind != Kind::integer || sequence.is_constant ||
        !view.wants(sequence.is_input)) {
      continue;
    }
    const Column& column = view.block.columns[sequence.expr->column];
    const auto row = std::ranges::find_if(
        view.rows, [&](uint32_t each) { return column.sequence(each).size() >= least_elements; });
    if (const Expr polynomial =
            row == view.rows.end() ? nullptr : polynomial_through(column.sequence(*row))) {
      out.push_back({.claim = make(Op::all, {make(Op::equal, {sequence.expr, polynomial})}),
                     .topic = Topic::equation,
                     .surprise = 2,
                     .search_cost = 3,
                     .least_distinct = 3});
    }
  }
}

} // namespace tacit::inference
