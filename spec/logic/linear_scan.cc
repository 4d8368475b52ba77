#include "spec/logic/linear_scan.h"

#include "base/kernels.h"
#include "spec/logic/sequence_forms.h"

#include <algorithm>

#include <boost/container/small_vector.hpp>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

using Truths = std::vector<Truth>;

constexpr Wide max_factor = Wide{1} << 32U;

struct Sum {
  boost::container::small_vector<std::pair<const Node*, int64_t>, 4> terms;
  Wide constant = 0;

  /// Returns whether the node is a sum of integer variables.
  bool add(const Node& node, Wide factor) {
    if (node.is_sequence || node.type == Type::real || factor > max_factor ||
        factor < -max_factor) {
      return false;
    }
    const auto is_small = [](const Node& each) {
      return each.op == Op::integer && each.integer == static_cast<int64_t>(each.integer);
    };
    switch (node.op) {
    case Op::integer:
      constant += is_small(node) ? factor * node.integer : 0;
      return is_small(node);
    case Op::variable:
      terms.emplace_back(&node, factor);
      return true;
    case Op::add:
    case Op::subtract:
      return add(*node.operands[0], factor) &&
             add(*node.operands[1], node.op == Op::add ? factor : -factor);
    case Op::multiply:
      return is_small(*node.operands[0]) &&
             add(*node.operands[1], factor * node.operands[0]->integer);
    default:
      return false;
    }
  }

  /// Two values of one type are equal just when their difference wraps to 0.
  [[nodiscard]] bool is_difference() const {
    return terms.size() == 2 && constant == 0 && terms[0].second == 1 && terms[1].second == -1 &&
           terms[0].first->is_unsigned == terms[1].first->is_unsigned;
  }
};

/// Of `sum op 0`.
std::optional<Truths> compare_with_zero(const Sum& sum, Op op, const Block& block) {
  std::vector<int64_t> totals(block.rows(), static_cast<int64_t>(sum.constant));
  Wide bound = std::max(sum.constant, -sum.constant);
  for (const auto& [variable, factor] : sum.terms) {
    const Magnitude size =
        add_scaled(totals, block.columns[variable->column].values.data(), factor);
    bound += Wide{std::abs(factor)}
             << (variable->is_unsigned && size.any_negative ? 64 : size.bits);
  }
  if (bound > INT64_MAX && !(sum.is_difference() && (op == Op::equal || op == Op::not_equal))) {
    return std::nullopt;
  }
  const auto answer = [op](int sign) {
    return static_cast<uint8_t>(compare(op, sign, 0) ? Truth::held : Truth::violated);
  };
  Truths truths(totals.size());
  choose_by_sign(totals, {answer(-1), answer(0), answer(1)},
                 reinterpret_cast<uint8_t*>(truths.data()));
  for (const auto& [variable, factor] : sum.terms) {
    std::ranges::transform(truths, block.columns[variable->column].presence, truths.begin(),
                           [](Truth truth, Presence presence) {
                             return presence == Presence::present ? truth : Truth::unknown;
                           });
  }
  return truths;
}

/// A violation decides. Otherwise `&&` needs every operand, and unchanged() needs any one.
std::optional<Truths> join(const Node& node, const Block& block) {
  std::optional<Truths> all = scan_linear(*node.operands[0], block);
  for (size_t i = 1; all && i < node.operands.size(); ++i) {
    const std::optional<Truths> next = scan_linear(*node.operands[i], block);
    if (!next) {
      return std::nullopt;
    }
    std::ranges::transform(*all, *next, all->begin(),
                           [needs_all = node.op == Op::logical_and](Truth a, Truth b) {
                             return a == Truth::violated || b == Truth::violated ? Truth::violated
                                    : needs_all                                  ? std::min(a, b)
                                                                                 : std::max(a, b);
                           });
  }
  return all;
}

} // namespace

std::optional<Truths> scan_linear(const Node& condition, const Block& block) {
  if (condition.op == Op::logical_and || condition.op == Op::unchanged) {
    return join(condition, block);
  }
  Sum sum;
  if (condition.op == Op::at) {
    sum.constant = -condition.integer;
    sum.add(*condition.operands[1], 1);
    return compare_with_zero(sum, Op::equal, block);
  }
  return is_comparison(condition.op) && sum.add(*condition.operands[0], 1) &&
                 sum.add(*condition.operands[1], -1)
             ? compare_with_zero(sum, condition.op, block)
             : std::nullopt;
}

} // namespace tacit::spec
