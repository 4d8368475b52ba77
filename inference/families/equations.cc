// Linear equations over any number of terms, and polynomial ones of low degree over a few.
#include "inference/families/families.h"
#include "inference/terms/hull.h"
#include "inference/terms/numbers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using Axes = std::vector<const Series*>;
using Equation = std::vector<Hull::Summand>;

constexpr size_t max_equation_axes = 24;
constexpr size_t max_summands = 7;
constexpr size_t max_patterns = 3;
constexpr size_t spare_points = 3;

Expr product_of(const Monomial& monomial, const Axes& axes) {
  Expr product;
  for (auto factor = monomial.rbegin(); factor != monomial.rend(); ++factor) {
    product = product == nullptr ? axes[*factor]->expr()
                                 : make(Op::multiply, {product, axes[*factor]->expr()});
  }
  return product;
}

/// Writes the equation solved for the last term that stands alone, which is an output if there is
/// one.
Expr write(Equation equation, Wide constant, const Axes& axes) {
  const auto alone =
      std::ranges::find_if(equation.rbegin(), equation.rend(), [&](const auto& each) {
        return each.monomial.size() == 1 &&
               std::ranges::count_if(equation, [&](const auto& other) {
                 return std::ranges::count(other.monomial, each.monomial[0]) > 0;
               }) == 1;
      });
  const Hull::Summand subject = alone != equation.rend() ? *alone : equation.back();
  std::erase_if(equation, [&](const auto& each) { return each.monomial == subject.monomial; });
  const int sign = subject.coefficient > 0 ? -1 : 1;
  std::ranges::stable_sort(equation, {}, [&](const auto& each) {
    return std::pair(sign * each.coefficient < 0, -std::ssize(each.monomial));
  });
  constant *= -sign;
  Expr right;
  if (equation.empty() || sign * equation[0].coefficient < 0) {
    right = constant != 0 || equation.empty() ? integer(std::exchange(constant, 0)) : nullptr;
  }
  for (const auto& [coefficient, monomial] : equation) {
    const bool is_added = sign * coefficient > 0;
    const Expr part = scaled(std::abs(coefficient), product_of(monomial, axes));
    right = right != nullptr ? make(is_added ? Op::add : Op::subtract, {right, part})
            : is_added       ? part
                             : make(Op::negate, {part});
  }
  return make(Op::equal, {scaled(std::abs(subject.coefficient), product_of(subject.monomial, axes)),
                          plus(right, constant)});
}

std::optional<Wide> value_of(const Equation& equation, std::span<const Wide> point) {
  Wide total = 0;
  for (const auto& [coefficient, monomial] : equation) {
    Wide part = coefficient;
    for (const size_t factor : monomial) {
      if (__builtin_mul_overflow(part, point[factor], &part)) {
        return std::nullopt;
      }
    }
    if (__builtin_add_overflow(total, part, &total)) {
      return std::nullopt;
    }
  }
  return total > -(Wide{1} << 100U) && total < Wide{1} << 100U ? std::optional(total)
                                                               : std::nullopt;
}

/// Any few values are the roots of some polynomial, so such an equation says nothing.
bool fits_any_values(const Equation& equation, const Axes& axes) {
  return std::ranges::any_of(equation, [&](const Hull::Summand& each) {
    return each.monomial.size() > 1 && std::ranges::any_of(each.monomial, [&](size_t axis) {
             return axes[axis]->summary.set.size() <= std::max<size_t>(4, each.monomial.size());
           });
  });
}

/// `(y - a) * (y - b) == 0` only says that y is a or b. Such a surface is a union of planes, which
/// shows in many points having the same gradient direction.
bool is_union_of_planes(const Equation& equation, const Axes& axes) {
  constexpr size_t sample = 64;

  std::set<std::vector<double>> points;
  std::map<std::vector<double>, size_t> directions;
  const size_t rows = axes[0]->values.size();
  for (size_t row = 0; row < rows; row += rows / sample + 1) {
    std::vector<double> point(axes.size());
    std::vector<double> slope(axes.size());
    for (const auto& [coefficient, monomial] : equation) {
      for (size_t k = 0; k < monomial.size(); ++k) {
        auto part = static_cast<double>(coefficient);
        for (size_t other = 0; other < monomial.size(); ++other) {
          point[monomial[other]] = static_cast<double>(axes[monomial[other]]->values.at(row));
          part *= other == k ? 1 : point[monomial[other]];
        }
        slope[monomial[k]] += part;
      }
    }
    const double steepest = std::ranges::max(slope, {}, [](double each) { return std::abs(each); });
    std::ranges::transform(slope, slope.begin(), [&](double each) {
      return steepest == 0 ? 0 : static_cast<float>(each / steepest);
    });
    directions[slope] += points.insert(point).second ? 1 : 0;
  }
  return std::ranges::any_of(directions,
                             [&](const auto& each) { return 4 * each.second > points.size() + 4; });
}

/// Returns the axes that no linear equation gives in terms of the others.
Axes propose_from_hull(const View& view, const Axes& axes, size_t degree, Candidates& out) {
  const std::vector<Monomial> monomials = monomials_of(axes.size(), degree);
  Hull hull(monomials);
  std::vector<Wide> point(axes.size());
  size_t rank = 0;
  for (size_t row = 0; row < view.rows.size() && hull.has_equations(); ++row) {
    if (std::ranges::all_of(axes,
                            [&](const Series* axis) { return axis->values.present[row] != 0; })) {
      bool is_new = rank == 0;
      for (size_t i = 0; i < axes.size(); ++i) {
        const Wide value = axes[i]->values.at(row);
        is_new |= std::exchange(point[i], value) != value;
      }
      rank += is_new && hull.add(point) ? 1 : 0;
    }
  }
  Axes free = axes;
  for (const Equation& equation : rank == 0 ? std::vector<Equation>() : hull.equations()) {
    const std::optional<Wide> constant = value_of(equation, point);
    bool is_about_inputs = true;
    double digits = 0;
    for (const auto& [coefficient, monomial] : equation) {
      digits += std::log(
          static_cast<double>(std::abs(coefficient) * static_cast<Wide>(monomials.size())));
      is_about_inputs = is_about_inputs && std::ranges::all_of(monomial, [&](size_t axis) {
                          return axes[axis]->is_input;
                        });
    }
    const bool is_new =
        equation.size() > 1 && equation.back().monomial.size() >= std::min<size_t>(degree, 2);
    const auto is_informative = [&] {
      return equation.size() <= max_summands && !fits_any_values(equation, axes) &&
             (degree == 1 || !is_union_of_planes(equation, axes));
    };
    if (constant && is_new && view.wants(is_about_inputs) && (view.terms.all || is_informative())) {
      const bool is_step = equation.size() == 2 && degree == 1 &&
                           is_post_state_of(*axes[equation[1].monomial[0]]->term,
                                            *axes[equation[0].monomial[0]]->term);
      out.push_back({.claim = write(equation, *constant, axes),
                     .topic = Topic::equation,
                     .surprise = by_shuffling,
                     .search_cost = is_step ? 0 : digits,
                     .least_distinct = is_step ? 2 : equation.size() + spare_points});
    }
    std::erase(free,
               equation.back().monomial.size() == 1 ? axes[equation.back().monomial[0]] : nullptr);
  }
  return free;
}

/// Inputs come first, and the result last.
std::pair<bool, bool> solving_order(const Series* axis) {
  return {!axis->is_input, axis->term->variable->origin == Origin::result};
}

/// Terms that are rarely there together get hulls of their own.
std::vector<Axes> by_presence(const Axes& axes) {
  std::vector<Axes> subsets;
  Axes by_count = axes;
  std::ranges::stable_sort(by_count, std::greater(), [](const Series* axis) {
    return std::ranges::count(axis->values.present, 1);
  });
  for (size_t i = 0; i < by_count.size() && subsets.size() < max_patterns; ++i) {
    if (i > 0 && by_count[i]->values.present == by_count[i - 1]->values.present) {
      continue;
    }
    Axes& subset = subsets.emplace_back();
    std::ranges::copy_if(axes, std::back_inserter(subset), [&](const Series* axis) {
      return std::ranges::equal(axis->values.present, by_count[i]->values.present,
                                std::greater_equal());
    });
  }
  return subsets;
}

/// Two values that the code never relates get an equation too, if one follows the other far too
/// exactly for chance.
void propose_coincidences(const View& view, Candidates& out) {
  constexpr size_t few_values = 3;
  Axes axes;
  for (const Series& series : view.series) {
    const bool is_quantity =
        (series.term->is_linear || series.expr()->op == Op::sum) && series.type() == Type::integer;
    if (is_quantity && series.summary.set.size() > few_values && axes.size() < max_equation_axes) {
      axes.push_back(&series);
    }
  }
  std::ranges::stable_sort(axes, {}, solving_order);
  for (size_t j = 0; j < axes.size(); ++j) {
    for (size_t i = 0; i < j; ++i) {
      if (!are_comparable(*axes[i], *axes[j]) ||
          axes[i]->term->is_linear != axes[j]->term->is_linear) {
        propose_from_hull(view, {axes[i], axes[j]}, 1, out);
      }
      // The same goes for the step that a counter takes.
      for (const Series* step : is_post_state_of(*axes[j]->term, *axes[i]->term) ? axes : Axes()) {
        if (step->term->variable->by_value && !are_comparable(*step, *axes[j])) {
          propose_from_hull(view, {step, axes[i], axes[j]}, 1, out);
        }
      }
    }
  }
}

} // namespace

std::vector<std::vector<size_t>> linear_groups(std::span<const Term* const> terms) {
  std::set<int> groups;
  for (const Term* term : terms) {
    groups.insert(term->group);
  }
  std::vector<std::vector<size_t>> all;
  for (const int group : groups) {
    std::vector<size_t> members;
    for (size_t i = 0; i < terms.size(); ++i) {
      if (terms[i]->group == group || terms[i]->group == any_group) {
        members.push_back(i);
      }
    }
    if (members.size() > 1 && (group != any_group || groups.size() == 1)) {
      all.push_back(std::move(members));
    }
  }
  return all;
}

size_t degree_for(const Terms& terms, size_t count) {
  // By the number of terms, so that there are at most about 60 monomials.
  constexpr std::array<size_t, 10> degrees{1, 1, 6, 4, 3, 2, 2, 2, 2, 2};
  constexpr size_t most_on_entry = 4;
  const PointKind kind = terms.point->kind;
  const bool is_complete = terms.retention == Retention::complete;
  if (count >= degrees.size() || kind == PointKind::program || (!is_complete && !is_inner(kind))) {
    return 1;
  }
  if (kind == PointKind::entry) {
    return count <= most_on_entry && terms.point->footprint.is_known ? 2 : 1;
  }
  return is_complete ? degrees[count] : 2;
}

void propose_equations(const View& view, Candidates& out) {
  Axes linear;
  for (const Series& series : view.series) {
    if (series.term->is_linear && !series.is_constant() &&
        view.terms.retention != Retention::mixed) {
      linear.push_back(&series);
    }
  }
  std::vector<const Term*> terms(linear.size());
  std::ranges::transform(linear, terms.begin(), &Series::term);
  for (std::vector<size_t> group : linear_groups(terms)) {
    group.resize(std::min(group.size(), max_equation_axes));
    Axes axes(group.size());
    std::ranges::transform(group, axes.begin(), [&](size_t index) { return linear[index]; });
    // An equation gives a later axis in terms of earlier ones.
    std::ranges::stable_sort(axes, {}, solving_order);
    // Where the rows were thinned, the Sieve chose the degree by all of the group's terms.
    const auto tracked = std::ranges::count_if(view.terms.scalars, [&](const Term& term) {
      return term.is_linear && groups_meet(term.group, axes[0]->term->group);
    });
    for (const Axes& subset : by_presence(axes)) {
      const Axes free = propose_from_hull(view, subset, 1, out);
      const size_t degree = degree_for(view.terms, view.terms.retention == Retention::complete
                                                       ? free.size()
                                                       : static_cast<size_t>(tracked));
      if (degree > 1 && free.size() > 1 && view.premise == View::Premise::none) {
        // Few rows fit many equations of a high degree, which would hide one of a lower.
        propose_from_hull(view, free, std::min<size_t>(degree, 3), out);
        if (degree > 3) {
          propose_from_hull(view, free, degree, out);
        }
      }
    }
  }
  if (view.terms.retention == Retention::complete && view.premise == View::Premise::none &&
      view.point().footprint.is_known) {
    propose_coincidences(view, out);
  }
  // A product relates values of different groups, such as a quotient and a divisor.
  const bool has_groups = std::ranges::any_of(
      terms, [&](const Term* term) { return !groups_meet(term->group, terms[0]->group); });
  if (has_groups && view.terms.retention == Retention::complete &&
      view.premise == View::Premise::none && degree_for(view.terms, linear.size()) > 1) {
    std::ranges::stable_sort(linear, {}, solving_order);
    Candidates unrelated;
    propose_from_hull(view, propose_from_hull(view, linear, 1, unrelated), 2, out);
  }
}

} // namespace tacit::inference
