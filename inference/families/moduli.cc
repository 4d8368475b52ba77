// x % m == r, x % m != r, and powers of two.
#include "inference/families/families.h"
#include "inference/terms/numbers.h"

#include <bit>
#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t least_values = 5;

Expr modulo(const Expr& value, Wide modulus) {
  return make(Op::remainder, {value, integer(modulus)});
}

void propose_stride(const Series& series, Candidates& out) {
  const Wide stride = series.summary.stride;
  const Wide least = series.summary.range.least;
  const Wide rest = (least % stride + stride) % stride;
  // C's remainder takes the sign of the dividend.
  const Expr claim =
      least >= 0 || rest == 0
          ? make(Op::equal, {modulo(series.expr(), stride), integer(rest)})
          : make(Op::equal, {modulo(plus(series.expr(), -rest), stride), integer(0)});
  out.push_back({.claim = claim,
                 .topic = Topic::arithmetic,
                 .surprise = std::log(static_cast<double>(stride)),
                 .search_cost = 2,
                 .least_distinct = least_values});
}

} // namespace

void propose_moduli(const View& view, Candidates& out) {
  for (const Series& series : view.series) {
    const ValueSummary& summary = series.summary;
    const bool is_wanted =
        view.wants(series.is_input) && (series.term->is_basic() || view.terms.all);
    if (!is_wanted || series.term->kind() != Kind::integer || series.is_constant()) {
      continue;
    }
    if (summary.stride > 1) {
      propose_stride(series, out);
    }
    if (summary.only_powers_of_two) {
      out.push_back({.claim = make(Op::power_of_two, {series.expr()}),
                     .topic = Topic::arithmetic,
                     .surprise = 1,
                     .least_distinct = 3});
    }
    for (size_t i = 0; i < summary.residues.size() && !summary.has_set() && summary.stride == 1 &&
                       summary.range.least >= 0;
         ++i) {
      const int modulus = ValueSummary::small_moduli[i];
      if (std::popcount(summary.residues[i]) == modulus - 1) {
        constexpr size_t values_per_residue = 10;
        out.push_back(
            {.claim = make(Op::not_equal, {modulo(series.expr(), modulus),
                                           integer(std::countr_one(summary.residues[i]))}),
             .topic = Topic::arithmetic,
             .surprise = 1.0 / modulus,
             .search_cost = 6,
             .least_distinct = values_per_residue * static_cast<size_t>(modulus)});
      }
    }
  }
}

} // namespace tacit::inference
