// One integer as a function of one or two others, and divisibility and bitwise relations.
#include "inference/families/families.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tacit::inference {

using namespace spec;

namespace {

/// An operation returns `beyond` where it is undefined.
using Result = Wide;

constexpr size_t max_axes = 14;
constexpr size_t max_axes_for_all = 28;
constexpr size_t least_points = 5;

Result product(Wide a, Wide b) {
  Wide result = 0;
  return __builtin_mul_overflow(a, b, &result) ? beyond : result;
}

struct Operation {
  Op op;
  bool commutes;
  Result (*apply)(Wide, Wide);
};

constexpr std::array<Operation, 10> operations{{
    {Op::min, true, [](Wide a, Wide b) -> Result { return std::min(a, b); }},
    {Op::max, true, [](Wide a, Wide b) -> Result { return std::max(a, b); }},
    {Op::multiply, true, product},
    {Op::divide, false, [](Wide a, Wide b) { return b == 0 ? beyond : a / b; }},
    {Op::remainder, false, [](Wide a, Wide b) { return b == 0 ? beyond : a % b; }},
    {Op::bit_and, true, [](Wide a, Wide b) -> Result { return a & b; }},
    {Op::bit_or, true, [](Wide a, Wide b) -> Result { return a | b; }},
    {Op::bit_xor, true, [](Wide a, Wide b) -> Result { return a ^ b; }},
    {Op::shift_left, false,
     [](Wide a, Wide b) { return b < 0 || b > 63 ? beyond : product(a, Wide{1} << b); }},
    {Op::shift_right, false, [](Wide a, Wide b) { return b < 0 || b > 63 ? beyond : a >> b; }},
}};

/// Whether the test passes wherever all three are present.
template <typename Test>
bool holds(const Series& x, const Series& y, const Series& z, Test test) {
  for (size_t row = 0; row < x.values.size(); ++row) {
    if ((x.values.present[row] & y.values.present[row] & z.values.present[row]) != 0 &&
        !test(x.values.at(row), y.values.at(row), z.values.at(row))) {
      return false;
    }
  }
  return true;
}

bool has_many_values(const Series& series) {
  return series.summary.set.size() > 3;
}

/// `x == y / c` and `x == y % c`, with the constant that the greatest values suggest.
void propose_divisions(const Series& x, const Series& y, double search_cost, Candidates& out) {
  const Wide top = x.summary.range.greatest;
  if (x.is_input || top <= 0 || y.summary.range.greatest <= top) {
    return;
  }
  const Wide ratio = y.summary.range.greatest / top;
  for (const auto& [op, divisor] :
       {std::pair(Op::divide, ratio), {Op::divide, ratio - 1}, {Op::remainder, top + 1}}) {
    const auto fits = [is_quotient = op == Op::divide, c = divisor](Wide a, Wide b, Wide /*same*/) {
      return a == (is_quotient ? b / c : b % c);
    };
    if (divisor > 1 && holds(x, y, y, fits)) {
      out.push_back({.claim = make(Op::equal, {x.expr(), make(op, {y.expr(), integer(divisor)})}),
                     .topic = Topic::equation,
                     .search_cost = search_cost + 2,
                     .least_distinct = least_points});
    }
  }
}

/// Proposes a sum, a difference or a product that wraps around at the width of its type.
void propose_wrapping(const Series& z, const Series& x, const Series& y, double search_cost,
                      Candidates& out) {
  const Wide modulus = Wide{1} << z.term->variable->bits;
  for (const Operation& each : {Operation{Op::add, true, [](Wide a, Wide b) { return a + b; }},
                                {Op::subtract, false, [](Wide a, Wide b) { return a - b; }},
                                {Op::multiply, true, product}}) {
    if (!z.is_input && (!each.commutes || &x < &y) &&
        holds(x, y, z,
              [&](Wide a, Wide b, Wide c) { return (c - each.apply(a, b)) % modulus == 0; }) &&
        !holds(x, y, z, [&](Wide a, Wide b, Wide c) { return c == each.apply(a, b); })) {
      const Expr excess = make(Op::subtract, {z.expr(), make(each.op, {x.expr(), y.expr()})});
      out.push_back(
          {.claim = make(Op::equal, {make(Op::remainder, {excess, integer(modulus)}), integer(0)}),
           .topic = Topic::equation,
           .search_cost = search_cost,
           .least_distinct = least_points});
    }
  }
}

void propose_between(const View& view, const Series& x, const Series& y, double search_cost,
                     Candidates& out) {
  const auto add = [&](auto test, auto claim) {
    if (holds(x, y, y, [&](Wide a, Wide b, Wide /*same*/) { return test(a, b); })) {
      out.push_back({.claim = claim(),
                     .topic = Topic::arithmetic,
                     .surprise = by_shuffling,
                     .search_cost = search_cost,
                     .least_distinct = least_points});
    }
  };
  const auto equals = [](const Expr& a, const Expr& b) { return make(Op::equal, {a, b}); };
  add([](Wide a, Wide b) { return b == 0 ? a == 0 : a % b == 0; },
      [&] { return equals(make(Op::remainder, {x.expr(), y.expr()}), integer(0)); });
  if (x.is_constant() || y.is_constant() || !x.term->is_basic() || !y.term->is_basic()) {
    return;
  }
  propose_divisions(x, y, search_cost, out);
  add([](Wide a, Wide b) { return product(b, b) == a; },
      [&] { return equals(x.expr(), make(Op::multiply, {y.expr(), y.expr()})); });
  if (y.summary.range.least < 0) {
    add([](Wide a, Wide b) { return a == (b < 0 ? -b : b); },
        [&] { return equals(x.expr(), make(Op::abs, {y.expr()})); });
  }
  // A size is no set of flags.
  const bool may_be_flags =
      view.terms.all || (x.term->role == Term::Role::plain && y.term->role == Term::Role::plain);
  add([&](Wide a, Wide b) { return may_be_flags && (a & b) == a; },
      [&] { return equals(make(Op::bit_and, {x.expr(), y.expr()}), x.expr()); });
  if (may_be_flags && &x < &y) {
    add([](Wide a, Wide b) { return (a & b) == 0; },
        [&] { return equals(make(Op::bit_and, {x.expr(), y.expr()}), integer(0)); });
  }
  if (!view.wants(x.is_input) || y.summary.range.least < 0) {
    return;
  }
  const Expr square = make(Op::multiply, {x.expr(), x.expr()});
  const Expr next = make(Op::add, {x.expr(), integer(1)});
  // The two halves of an integer square root.
  if (holds(x, y, y, [](Wide a, Wide b, Wide /*same*/) {
        return a >= 0 && product(a, a) <= b && product(a + 1, a + 1) > b;
      })) {
    out.push_back({.claim = make(Op::less_equal, {square, y.expr()}),
                   .topic = Topic::arithmetic,
                   .surprise = 1,
                   .search_cost = search_cost,
                   .least_distinct = least_points});
    out.push_back({.claim = make(Op::greater, {make(Op::multiply, {next, next}), y.expr()}),
                   .topic = Topic::arithmetic,
                   .surprise = 1,
                   .search_cost = search_cost,
                   .least_distinct = least_points});
  }
}

/// Whether z is just x or y plus a constant, or their sum or difference.
bool is_linear(const Series& z, const Series& x, const Series& y) {
  return std::ranges::any_of(std::array<std::pair<int, int>, 4>{{{1, 0}, {0, 1}, {1, 1}, {1, -1}}},
                             [&](const std::pair<int, int>& factors) {
                               std::optional<Wide> rest;
                               return holds(x, y, z, [&](Wide a, Wide b, Wide c) {
                                 const Wide now = c - factors.first * a - factors.second * b;
                                 return std::exchange(rest, now).value_or(now) == now;
                               });
                             });
}

void propose_among(const Series& z, const Series& x, const Series& y, double search_cost,
                   Candidates& out) {
  for (const Operation& each : operations) {
    // An operation that always gives back one operand is an order or an equality in disguise.
    const auto gives = [&](const Series& result) {
      return holds(x, y, result, [&](Wide a, Wide b, Wide c) { return each.apply(a, b) == c; });
    };
    if ((!each.commutes || &x < &y) && gives(z) && !gives(x) && !gives(y) && !is_linear(z, x, y)) {
      out.push_back({.claim = make(Op::equal, {z.expr(), make(each.op, {x.expr(), y.expr()})}),
                     .topic = Topic::equation,
                     .surprise = by_shuffling,
                     .search_cost = search_cost,
                     .least_distinct = least_points});
    }
  }
  const auto add = [&](auto test, const Expr& claim) {
    if (holds(x, y, z, test)) {
      out.push_back({.claim = claim,
                     .topic = Topic::equation,
                     .surprise = by_shuffling,
                     .search_cost = search_cost,
                     .least_distinct = least_points});
    }
  };
  // An index that wraps.
  if (is_post_state_of(*z.term, *x.term) && y.summary.range.least > 0 && z.summary.has_zero) {
    add([](Wide a, Wide b, Wide c) { return (a + 1) % b == c; },
        make(Op::equal,
             {z.expr(), make(Op::remainder, {make(Op::add, {x.expr(), integer(1)}), y.expr()})}));
  }
}

} // namespace

void propose_arithmetic(const View& view, Candidates& out) {
  if (view.terms.retention != Retention::complete) {
    return;
  }
  const double search_cost = std::log(static_cast<double>(4 * view.pairs.size() + 1));
  for (const auto& [a, b, summary, is_primary] : view.pairs) {
    const bool is_plain = is_primary && a->term->is_basic() && b->term->is_basic() &&
                          has_many_values(*a) && has_many_values(*b);
    if (a->type() == Type::integer &&
        (view.terms.all || (is_plain && view.premise == View::Premise::none))) {
      propose_between(view, *a, *b, search_cost, out);
      propose_between(view, *b, *a, search_cost, out);
    }
  }
  std::vector<const Series*> axes;
  for (const Series& series : view.series) {
    if (series.term->is_linear &&
        (view.terms.all ? !series.is_constant() : has_many_values(series)) &&
        axes.size() < (view.terms.all ? max_axes_for_all : max_axes)) {
      axes.push_back(&series);
    }
  }
  const double triples = 3 * std::log(static_cast<double>(axes.size() + 1)) + 2;
  for (const Series* z : axes) {
    for (const Series* x : axes) {
      for (const Series* y : axes) {
        const bool is_effect =
            !z->is_input || (view.premise == View::Premise::none && view.wants(true));
        if (is_effect && z != x && z != y && x != y && are_comparable(*z, *x) &&
            are_comparable(*z, *y)) {
          propose_among(*z, *x, *y, triples, out);
          propose_wrapping(*z, *x, *y, triples, out);
        }
      }
    }
  }
}

} // namespace tacit::inference
