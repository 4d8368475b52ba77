#include "spec/logic/linear_scan.h"

#include "base/kernels.h"
#include "spec/core/linear_form.h"
#include "spec/core/sequence_forms.h"

#include <algorithm>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

using core::Term;

/// Two values of one type are equal just when their difference wraps to 0.
bool is_of_two_alike(const core::LinearForm& sum) {
  return sum.terms.size() == 2 && sum.constant == 0 && sum.terms[0].second == 1 &&
         sum.terms[1].second == -1 && sum.terms[0].first->number == sum.terms[1].first->number;
}

} // namespace

std::optional<std::vector<uint8_t>> scan_linear(const Term& comparison, const Block& block) {
  const std::optional<core::LinearForm> difference = core::difference_of(comparison);
  if (!difference) {
    return std::nullopt;
  }
  const core::LinearForm& sum = *difference;
  std::vector<int64_t> totals(block.rows(), static_cast<int64_t>(sum.constant));
  Wide bound = std::max(sum.constant, -sum.constant);
  for (const auto& [variable, factor] : sum.terms) {
    const Magnitude size =
        add_scaled(totals, block.columns[variable->source->column].values.data(), factor);
    const bool is_huge = variable->number == abi::Number::unsigned_64 && size.any_negative;
    bound += Wide{std::abs(factor)} << (is_huge ? 64 : size.bits);
  }
  if (bound > INT64_MAX &&
      !(is_of_two_alike(sum) && is_among(comparison.op, {Op::equal, Op::not_equal}))) {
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
