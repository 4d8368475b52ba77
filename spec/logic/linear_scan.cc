#include "spec/logic/linear_scan.h"

#include "base/kernels.h"
#include "spec/core/sequence_forms.h"

#include <algorithm>

#include <boost/container/small_vector.hpp>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

using core::Code;
using core::Term;

constexpr Wide max_factor = Wide{1} << 32U;

bool is_small(const Term& term) {
  return term.code == Code::constant && term.integer == static_cast<int64_t>(term.integer);
}

struct Sum {
  boost::container::small_vector<std::pair<const Term*, int64_t>, 4> terms;
  Wide constant = 0;

  /// Returns whether the integer is a sum of variables and sizes.
  bool add(const Term& term, Wide factor) {
    if (factor > max_factor || factor < -max_factor) {
      return false;
    }
    if (is_small(term)) {
      constant += factor * term.integer;
      return true;
    }
    if (is_among(term.code, {Code::value, Code::size})) {
      terms.emplace_back(&term, factor);
      return true;
    }
    if (term.code != Code::arithmetic) {
      return false;
    }
    if (term.op == Op::multiply) {
      return is_small(term[0]) && add(term[1], factor * term[0].integer);
    }
    return is_among(term.op, {Op::add, Op::subtract}) && add(term[0], factor) &&
           add(term[1], term.op == Op::add ? factor : -factor);
  }

  /// Two values of one type are equal just when their difference wraps to 0.
  [[nodiscard]] bool is_difference() const {
    return terms.size() == 2 && constant == 0 && terms[0].second == 1 && terms[1].second == -1 &&
           terms[0].first->number == terms[1].first->number;
  }
};

} // namespace

std::optional<std::vector<uint8_t>> scan_linear(const Term& comparison, const Block& block) {
  Sum sum;
  if (comparison[0].sort != core::Sort::integer || !sum.add(comparison[0], 1) ||
      !sum.add(comparison[1], -1)) {
    return std::nullopt;
  }
  std::vector<int64_t> totals(block.rows(), static_cast<int64_t>(sum.constant));
  Wide bound = std::max(sum.constant, -sum.constant);
  for (const auto& [variable, factor] : sum.terms) {
    const Magnitude size =
        add_scaled(totals, block.columns[variable->source->column].values.data(), factor);
    const bool is_huge = variable->number == abi::Number::unsigned_64 && size.any_negative;
    bound += Wide{std::abs(factor)} << (is_huge ? 64 : size.bits);
  }
  if (bound > INT64_MAX &&
      !(sum.is_difference() && is_among(comparison.op, {Op::equal, Op::not_equal}))) {
    return std::nullopt;
  }
  const auto answer = [&](int sign) {
    return static_cast<uint8_t>(compare(comparison.op, sign, 0));
  };
  std::vector<uint8_t> truths(totals.size());
  choose_by_sign(totals, {answer(-1), answer(0), answer(1)}, truths.data());
  return truths;
}

} // namespace tacit::spec
