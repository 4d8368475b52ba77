// Lower and upper bounds. Beside the tightest, it proposes weaker ones that programs tend to keep:
// a sign, or a constant that the function compares with. The strongest that is safe gets enforced.
#include "inference/families/families.h"
#include "inference/terms/numbers.h"
#include "inference/terms/relations.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

/// One end of a series' range. `direction` is 1 at the top and -1 at the bottom.
class RangeEnd {
public:
  RangeEnd(const View& view, const Series& series, int direction)
      : view_(view), series_(series), term_(*series.term), direction_(direction),
        extreme_(direction > 0 ? series.summary.range.greatest : series.summary.range.least) {}

  void propose(Candidates& out) const {
    const bool is_other_end =
        term_.role == (direction_ > 0 ? Term::Role::least : Term::Role::greatest);
    if ((is_other_end && !view_.terms.all) || (!view_.terms.all && is_implied_by_type(extreme_))) {
      return;
    }
    if (extreme_ == 0 && direction_ < 0 && !series_.is_constant()) {
      out.push_back({.claim = claim(0), .topic = Topic::bound, .surprise = 0.4});
    } else if (!series_.is_constant()) {
      out.push_back({.claim = claim(extreme_),
                     .topic = Topic::bound,
                     .surprise = 1,
                     .hard_cases = {reached(extreme_)},
                     .is_incidental = !is_natural(extreme_)});
    } else if (term_.is_extreme()) {
      out.push_back({.claim = claim(extreme_),
                     .topic = Topic::bound,
                     .surprise = 0.7,
                     .is_incidental = !is_natural(extreme_)});
    }
    // The code's own limit needs no sample to have come near it.
    if (const std::optional<Wide> limit = limit_in_code()) {
      out.push_back({.claim = claim(*limit), .topic = Topic::bound, .surprise = 0.7});
    }
    if (term_.kind() == Kind::enumeration ||
        (term_.kind() == Kind::character && !series_.is_constant())) {
      return;
    }
    propose_signs(out);
    if (view_.premise == View::Premise::on_outcome && !series_.summary.has_set()) {
      if (const std::optional<Wide> limit = nearby_limit()) {
        out.push_back(
            {.claim = claim(*limit), .topic = Topic::bound, .surprise = 0.5, .search_cost = 2});
      }
    }
  }

private:
  /// Whether the type alone implies the bound.
  [[nodiscard]] bool is_implied_by_type(Wide bound) const {
    if (term_.role == Term::Role::size || term_.type() == Type::real) {
      return term_.role == Term::Role::size && direction_ < 0 && bound <= 0;
    }
    const auto [least, greatest] = range_of(*term_.variable);
    return bound == (direction_ > 0 ? greatest : least);
  }

  [[nodiscard]] bool is_natural(Wide bound) const {
    if (term_.type() == Type::real) {
      return bound == 0 || real_of_key(bound) == direction_;
    }
    const bool is_compared = std::ranges::any_of(view_.point().constants, [&](int64_t constant) {
      return bound == constant || bound == Wide{constant} - direction_;
    });
    const bool is_mask = direction_ > 0 && bound >= 255 && (bound & (bound + 1)) == 0;
    const bool is_state = !series_.is_input || view_.premise != View::Premise::none;
    const bool is_a_pair = bound == 2 && direction_ < 0 && view_.point().footprint.is_known;
    return (bound >= -1 && bound <= 1) || is_a_pair || view_.point().kind == PointKind::table ||
           (is_state && (is_compared || is_mask));
  }

  [[nodiscard]] Expr claim(Wide bound) const {
    if (term_.type() == Type::integer && bound == -direction_) {
      return relation(term_, direction_ > 0 ? Op::less : Op::greater, integer(0));
    }
    return relation(term_, direction_ > 0 ? Op::less_equal : Op::greater_equal,
                    term_.literal(bound));
  }

  [[nodiscard]] Expr reached(Wide value) const {
    return make(direction_ > 0 ? Op::greater_equal : Op::less_equal,
                {term_.expr, term_.literal(value)});
  }

  void propose_signs(Candidates& out) const {
    const Wide distance = -direction_ * extreme_;
    if (distance > 0 && !is_implied_by_type(0)) {
      out.push_back({.claim = claim(0), .topic = Topic::bound, .surprise = 0.4});
    }
    // A loose bound is safe if samples often come as close to the extreme as the extreme is to the
    // bound.
    if (distance > 1 && term_.type() == Type::integer) {
      out.push_back(
          {.claim = claim(-direction_),
           .topic = Topic::bound,
           .surprise = 0.4,
           .hard_cases = {make(reached(0)->op, {term_.expr, integer(2 * extreme_ + direction_)})}});
    }
  }

  /// For an output, a constant that the function compares with and that the extreme just reaches.
  [[nodiscard]] std::optional<Wide> limit_in_code() const {
    const Point& point = view_.point();
    const bool applies = point.footprint.is_known && !series_.is_input && !series_.is_constant() &&
                         term_.role == Term::Role::plain && term_.kind() == Kind::integer &&
                         (extreme_ > 1 || extreme_ < -1);
    return applies && std::ranges::count(point.constants, extreme_) > 0 ? std::optional(extreme_)
                                                                        : std::nullopt;
  }

  /// A constant of the function's a little beyond the extreme. Where the constants are not known, a
  /// round number.
  [[nodiscard]] std::optional<Wide> nearby_limit() const {
    const Range& range = series_.summary.range;
    const auto rows = static_cast<Wide>(view_.rows.size());
    const Wide furthest =
        extreme_ + direction_ * std::min((range.greatest - range.least) * 4 / rows, Wide{1} << 50U);
    const auto [low, high] = std::minmax(extreme_, furthest);
    for (const Wide constant : view_.point().constants) {
      if (term_.type() == Type::integer && constant >= low && constant <= high) {
        return constant;
      }
    }
    return knows_constants(view_.point()) ? std::nullopt
                                          : std::optional(roundest_key(low, high, term_.type()));
  }

  const View& view_;
  const Series& series_;
  const Term& term_;
  int direction_;
  Wide extreme_;
};

} // namespace

void propose_bounds(const View& view, Candidates& out) {
  for (const Series& series : view.series) {
    const bool is_stated = series.term->is_basic() || series.term->is_extreme() || view.terms.all;
    if (is_stated && view.wants(series.is_input) && series.type() != Type::address &&
        !series.has_nan() && series.term->kind() != Kind::boolean) {
      RangeEnd(view, series, -1).propose(out);
      RangeEnd(view, series, 1).propose(out);
    }
  }
}

} // namespace tacit::inference
