#include "inference/terms/numbers.h"

#include "inference/terms/summaries.h"

#include <fmt/core.h>

#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

Wide roundest_integer(Wide low, Wide high) {
  Wide best = low;
  for (Wide unit = 1; unit <= high; unit *= 10) {
    for (const Wide step : {unit, 5 * unit}) {
      const Wide multiple = (low + step - 1) / step * step;
      best = multiple <= high ? multiple : best;
    }
  }
  return best;
}

Wide roundest_real(Wide low, Wide high) {
  constexpr int most_digits = 17;
  const double middle = real_of_key(low) / 2 + real_of_key(high) / 2;
  for (int digits = 1; digits < most_digits && std::isfinite(middle); ++digits) {
    const Wide key =
        real_bits(std::strtod(fmt::format("{:.{}g}", middle, digits).c_str(), nullptr));
    if (key >= low && key <= high) {
      return key;
    }
  }
  return low;
}

} // namespace

Wide roundest_key(Wide low, Wide high, Type type) {
  if (low <= 0) {
    return high >= 0 ? 0 : -roundest_key(-high, -low, type);
  }
  return type == Type::real ? roundest_real(low, high) : roundest_integer(low, high);
}

Expr plus(const Expr& base, Wide constant) {
  return constant == 0 ? base
                       : make(constant > 0 ? Op::add : Op::subtract,
                              {base, integer(constant > 0 ? constant : -constant)});
}

Expr scaled(Wide factor, const Expr& base) {
  if (base->op == Op::multiply && factor != 1) {
    return make(Op::multiply, {scaled(factor, base->operands[0]), base->operands[1]});
  }
  return factor == 1 ? base : make(Op::multiply, {integer(factor), base});
}

} // namespace tacit::inference
