#include "inference/search/quoting.h"

#include <cctype>
#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr int64_t greatest_small = 256;

/// Where a type ends, or wraps around.
bool is_limit_of_a_type(Wide magnitude) {
  return std::ranges::any_of(std::array{15U, 16U, 31U, 32U, 63U, 64U}, [&](unsigned bits) {
    return magnitude == Wide{1} << bits || magnitude + 1 == Wide{1} << bits;
  });
}

class LiteralCheck {
public:
  LiteralCheck(const Point& point, const Literals& literals) : point_(point), literals_(literals) {}

  [[nodiscard]] bool holds_all_of(const Expr& expr) const {
    switch (expr->op) {
    case Op::at:
    case Op::calls:
      return true;
    case Op::integer:
      return holds_integer(*expr);
    case Op::real:
      return holds_real(expr->real);
    case Op::list:
      return holds_list(expr->list);
    case Op::approx: // the tolerance is tacit's own
      return holds_all_of(expr->operands[0]) && holds_all_of(expr->operands[1]);
    default:
      return std::ranges::all_of(expr->operands,
                                 std::bind_front(&LiteralCheck::holds_all_of, this));
    }
  }

private:
  /// A point knows a few constants even where the traces list no literals.
  [[nodiscard]] bool has(Wide value) const {
    const auto bits = static_cast<int64_t>(value);
    return literals_.has_integer(bits) || std::ranges::count(point_.constants, bits) > 0 ||
           std::ranges::count(point_.footprint.results, bits) > 0;
  }

  /// `x < 1000` may be written as `x <= 999`, and `x + -1000` as `x - 1000`.
  [[nodiscard]] bool holds_number(Wide value) const {
    const Wide magnitude = value < 0 ? -value : value;
    return magnitude <= greatest_small || is_limit_of_a_type(magnitude) || has(value) ||
           has(-value) || has(value + 1) || has(value - 1);
  }

  [[nodiscard]] bool holds_integer(const Node& node) const {
    if (node.spelling.starts_with('\'')) {
      return has(node.integer);
    }
    const bool is_a_name =
        !node.spelling.empty() && std::isdigit(static_cast<unsigned char>(node.spelling[0])) == 0;
    return is_a_name || holds_number(node.integer);
  }

  /// A number of tenths or of hundredths, such as 0.25 or 1.8, can be small too.
  [[nodiscard]] bool holds_real(double value) const {
    constexpr double greatest_exact = 0x1p53;
    const auto is_small_in = [&](double parts) {
      const double count = std::round(value * parts);
      return std::abs(count) <= greatest_small && count / parts == value;
    };
    const bool is_whole = std::abs(value) <= greatest_exact && value == std::round(value);
    return !std::isfinite(value) || is_small_in(10) || is_small_in(100) ||
           literals_.has_real(value) || (is_whole && holds_number(static_cast<int64_t>(value)));
  }

  /// A secret key is a list of small numbers, so smallness does not excuse a list.
  [[nodiscard]] bool holds_list(std::span<const int64_t> elements) const {
    const bool is_filled =
        std::ranges::adjacent_find(elements, std::not_equal_to()) == elements.end();
    return is_filled ? elements.empty() || elements[0] == 0 || has(elements[0])
                     : literals_.has_bytes(std::string(elements.begin(), elements.end())) &&
                           std::ranges::all_of(elements, [&](int64_t each) { return has(each); });
  }

  const Point& point_;
  const Literals& literals_;
};

} // namespace

bool quotes_data(const Expr& line, const Point& point, const Literals& source) {
  const bool was_compiled =
      point.footprint.is_known || (point.kind != PointKind::table && !point.file.empty());
  return was_compiled && !LiteralCheck(point, source).holds_all_of(line);
}

} // namespace tacit::inference
