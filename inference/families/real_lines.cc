// approx(y, a * x + b) between two numbers, and approx(z, x op y) among three, where some are real.
#include "inference/families/families.h"

#include "spec/core/meaning.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_real_axes = 12;
constexpr size_t least_real_points = 5;
constexpr double single_precision_tolerance = 1e-5;

double tolerance_of(const Series& series) {
  return series.term->variable->width == sizeof(float) ? single_precision_tolerance
                                                       : default_tolerance;
}

Expr approx(const Series& y, const Expr& expected) {
  std::vector<Expr> operands{y.expr(), expected};
  if (tolerance_of(y) != default_tolerance) {
    operands.push_back(real(tolerance_of(y)));
  }
  return make(Op::approx, operands);
}

/// Whether `expected` gives y in every row that has all of `needed`.
template <typename Expected>
bool fits(const Series& y, std::initializer_list<const Series*> needed, Expected expected) {
  for (size_t row = 0; row < y.values.size(); ++row) {
    const bool present =
        y.values.present[row] != 0 && std::ranges::all_of(needed, [&](const Series* each) {
          return each->values.present[row] != 0;
        });
    if (present && !(std::abs(expected(row) - y.number_at<double>(row)) <=
                     tolerance_of(y) * std::max(1.0, std::abs(y.number_at<double>(row))))) {
      return false;
    }
  }
  return true;
}

double rounded(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

void propose_line(const Series& x, const Series& y, Candidates& out) {
  std::optional<size_t> low;
  std::optional<size_t> high;
  for (size_t row = 0; row < x.values.size(); ++row) {
    if ((x.values.present[row] & y.values.present[row]) != 0) {
      low = !low || x.values.at(row) < x.values.at(*low) ? row : low;
      high = !high || x.values.at(row) > x.values.at(*high) ? row : high;
    }
  }
  if (!low || !high) {
    return;
  }
  const double exact_slope = (y.number_at<double>(*high) - y.number_at<double>(*low)) /
                             (x.number_at<double>(*high) - x.number_at<double>(*low));
  const double exact_offset = y.number_at<double>(*low) - exact_slope * x.number_at<double>(*low);
  constexpr int most_digits = 15;
  for (int digits = 3; digits <= most_digits && std::isfinite(exact_offset) && exact_slope != 0;
       digits += 3) {
    const double slope = rounded(exact_slope, digits);
    const double offset =
        std::abs(exact_offset) < tolerance_of(y) ? 0 : rounded(exact_offset, digits);
    if (fits(y, {&x}, [&](size_t row) { return slope * x.number_at<double>(row) + offset; })) {
      const Expr product = slope == 1 ? x.expr() : make(Op::multiply, {real(slope), x.expr()});
      const Expr line = offset == 0 ? product
                                    : make(offset > 0 ? Op::add : Op::subtract,
                                           {product, real(std::abs(offset))});
      out.push_back({.claim = approx(y, line),
                     .topic = Topic::equation,
                     .surprise = by_shuffling,
                     .search_cost = 2,
                     .least_distinct = least_real_points});
      return;
    }
  }
}

void propose_operations(const Series& z, const Series& x, const Series& y, Candidates& out) {
  // If the three are seldom present together, z may be constant in the rows where they are.
  std::optional<double> first;
  const bool is_level = fits(
      z, {&x, &y}, [&](size_t row) { return *(first = first.value_or(z.number_at<double>(row))); });
  const auto add = [&](Op op, auto apply) {
    if (!is_level && fits(z, {&x, &y}, [&](size_t row) {
          return apply(x.number_at<double>(row), y.number_at<double>(row));
        })) {
      out.push_back({.claim = approx(z, make(op, {x.expr(), y.expr()})),
                     .topic = Topic::equation,
                     .surprise = by_shuffling,
                     .search_cost = 4,
                     .least_distinct = least_real_points});
    }
  };
  if (&x <= &y) {
    add(Op::add, std::plus());
    add(Op::multiply, std::multiplies());
  }
  // In a table, z = x - y is already there as x = z + y.
  if (&x != &y && x.is_input) {
    add(Op::subtract, std::minus());
  }
  if (&x != &y && (x.is_input || x.type() == Type::integer) &&
      (x.type() == Type::real || y.type() == Type::real)) {
    add(Op::divide, std::divides());
  }
}

} // namespace

void propose_real_lines(const View& view, Candidates& out) {
  std::vector<const Series*> axes;
  for (const Series& series : view.series) {
    const bool is_number = series.term->is_basic() &&
                           (series.type() == Type::real || series.term->kind() == Kind::integer);
    if (view.terms.retention == Retention::complete && is_number && !series.is_constant() &&
        !series.has_nan() && axes.size() < max_real_axes) {
      axes.push_back(&series);
    }
  }
  for (const Series* y : axes) {
    for (const Series* x :
         y->type() == Type::real && view.wants(y->is_input) ? axes : std::vector<const Series*>()) {
      if (x == y || !groups_meet(x->term->group, y->term->group)) {
        continue;
      }
      if (x->type() == Type::integer || (x->is_input != y->is_input ? x->is_input : x < y)) {
        propose_line(*x, *y, out);
      }
      for (const Series* other : axes) {
        if (other != y) {
          propose_operations(*y, *x, *other, out);
        }
      }
    }
  }
}

} // namespace tacit::inference
