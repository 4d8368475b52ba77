// Each node is evaluated for all rows before its parent is. The first attempt is in int64_t; if
// anything overflows, the same code runs again in 128 bits, and then on integers of unbounded size.
//
// Within all(), the rows are the sequences' elements: `Domain` says which sample and which position
// each stands for, and the same code evaluates the inner expression.
#include "spec/logic/evaluator.h"

#include "spec/expr/call_forms.h"
#include "spec/expr/syntax.h"
#include "spec/logic/linear_scan.h"
#include "spec/logic/sequence_forms.h"

#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tacit::spec {

using namespace trace;

namespace {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

constexpr int max_shift = 4096;

/// Sets `overflow`, or leaves it as it is.
template <typename T>
  requires std::is_same_v<T, int64_t> || std::is_same_v<T, Wide>
T arithmetic(Op op, const T& a, const T& b, bool& overflow) {
  T result = 0;
  if (op == Op::add) {
    overflow |= __builtin_add_overflow(a, b, &result);
  } else if (op == Op::subtract) {
    overflow |= __builtin_sub_overflow(a, b, &result);
  } else {
    overflow |= __builtin_mul_overflow(a, b, &result);
  }
  return result;
}

template <typename T>
T arithmetic(Op op, const T& a, const T& b, bool& /*overflow*/) {
  return op == Op::add ? a + b : op == Op::subtract ? a - b : a * b;
}

struct Domain {
  std::vector<uint32_t> rows;
  std::vector<uint32_t> positions;
};

struct Sequences {
  std::vector<uint8_t> present;
  std::vector<std::span<const int64_t>> values;
  const Node* node;

  abi::Elements operator[](size_t row) const { return {values[row], number_of(*node)}; }
};

template <typename Integer>
class Evaluator {
public:
  /// Only one of `integers` and `reals` is filled.
  struct Scalars {
    std::vector<uint8_t> present;
    std::vector<Integer> integers;
    std::vector<double> reals;
    bool is_real = false;

    [[nodiscard]] double real(size_t i) const {
      return is_real ? reals[i] : static_cast<double>(integers[i]);
    }
    [[nodiscard]] bool is_true(size_t i) const {
      return is_real ? reals[i] != 0 : integers[i] != 0;
    }
  };

  Evaluator(const Block& block, const Domain* domain, bool& overflow)
      : block_(block), domain_(domain),
        size_(domain != nullptr ? domain->rows.size() : block.rows()), overflow_(overflow) {}

  Scalars scalars(const Node& node) {
    if (node.is_sequence) {
      return current_elements(node);
    }
    switch (node.op) {
    case Op::integer:
    case Op::real:
    case Op::position:
      return constant(node);
    case Op::variable:
      return variable(node);
    case Op::at:
      return comparison(Op::equal, variable(*node.operands[1]), constant(*integer(node.integer)));
    case Op::calls: {
      const std::vector<Truth> all = evaluate_call_form(node, block_);
      std::vector<uint8_t> present(size_);
      for (size_t i = 0; i < size_; ++i) {
        present[i] = all[row_of(i)] != Truth::unknown ? 1 : 0;
      }
      return truths(std::move(present), [&](size_t i) { return all[row_of(i)] == Truth::held; });
    }
    case Op::element:
      return element(node);
    case Op::size:
      return size_of(*node.operands[0]);
    case Op::logical_and:
    case Op::logical_or:
    case Op::implies:
      return logic(node);
    case Op::member:
      return membership(node);
    case Op::all:
      return for_all(*node.operands[0]);
    case Op::unchanged:
      return unchanged(node);
    case Op::approx:
      return approx(node);
    default:
      return operation(node);
    }
  }

private:
  static constexpr bool is_exact = std::is_same_v<Integer, Big>;
  static constexpr bool is_narrow = std::is_same_v<Integer, int64_t>;

  [[nodiscard]] size_t row_of(size_t i) const { return domain_ != nullptr ? domain_->rows[i] : i; }

  [[nodiscard]] Scalars blank(bool is_real, std::vector<uint8_t> present) const {
    return {std::move(present), std::vector<Integer>(is_real ? 0 : size_),
            std::vector<double>(is_real ? size_ : 0), is_real};
  }

  [[nodiscard]] std::vector<uint8_t> everywhere() const { return std::vector<uint8_t>(size_, 1); }

  static std::vector<uint8_t> both(std::vector<uint8_t> a, const std::vector<uint8_t>& b) {
    std::ranges::transform(a, b, a.begin(), std::bit_and());
    return a;
  }

  /// `test` is only asked about the rows that are present.
  template <typename Test>
  Scalars truths(std::vector<uint8_t> present, Test test) const {
    Scalars result = blank(false, std::move(present));
    for (size_t i = 0; i < size_; ++i) {
      result.integers[i] = result.present[i] != 0 && test(i) ? 1 : 0;
    }
    return result;
  }

  Integer from_bits(int64_t bits, const Node& source) {
    if (source.is_unsigned && bits < 0) {
      overflow_ |= is_narrow;
      return static_cast<Integer>(static_cast<uint64_t>(bits));
    }
    return bits;
  }

  void load(Scalars& into, size_t i, int64_t bits, const Node& source) {
    if (into.is_real) {
      into.reals[i] = std::bit_cast<double>(bits);
    } else {
      into.integers[i] = from_bits(bits, source);
    }
  }

  Scalars constant(const Node& node) {
    Scalars result = blank(node.op == Op::real, everywhere());
    overflow_ |= is_narrow && node.integer != static_cast<int64_t>(node.integer);
    std::ranges::fill(result.reals, node.real);
    std::ranges::fill(result.integers, static_cast<Integer>(node.integer));
    if (node.op == Op::position) {
      std::copy(domain_->positions.begin(), domain_->positions.end(), result.integers.begin());
    }
    return result;
  }

  Scalars variable(const Node& node) {
    const Column& column = block_.columns[node.column];
    Scalars result = blank(node.type == Type::real, everywhere());
    if (domain_ == nullptr && !result.is_real && !node.is_unsigned) {
      std::ranges::transform(column.presence, result.present.begin(),
                             [](Presence each) { return each == Presence::present; });
      std::copy(column.values.begin(), column.values.end(), result.integers.begin());
      return result;
    }
    for (size_t i = 0; i < size_; ++i) {
      result.present[i] = column.presence[row_of(i)] == Presence::present ? 1 : 0;
      load(result, i, column.values[row_of(i)], node);
    }
    return result;
  }

  Sequences sequences(const Node& node) {
    if (node.op == Op::slice) {
      return slice(node);
    }
    Sequences result{everywhere(), std::vector<std::span<const int64_t>>(size_, node.list), &node};
    if (node.op == Op::variable) {
      // Through local pointers, which a store of a byte cannot change.
      const Column& column = block_.columns[node.column];
      const auto [presence, sizes, starts, elements] =
          std::tuple(column.presence.data(), column.values.data(), column.starts.data(),
                     column.elements.data());
      const auto [present, values, count] =
          std::tuple(result.present.data(), result.values.data(), size_);
      const uint32_t* rows = domain_ != nullptr ? domain_->rows.data() : nullptr;
      for (size_t i = 0; i < count; ++i) {
        const size_t row = rows != nullptr ? rows[i] : i;
        present[i] = presence[row] == Presence::present ? 1 : 0;
        values[i] = {elements + starts[row], static_cast<size_t>(present[i] * sizes[row])};
      }
    }
    return result;
  }

  Sequences slice(const Node& node) {
    Sequences result = sequences(*node.operands[0]);
    const Scalars from = scalars(*node.operands[1]);
    const Scalars to = scalars(*node.operands[2]);
    for (size_t i = 0; i < size_; ++i) {
      const bool valid = (result.present[i] & from.present[i] & to.present[i]) != 0 &&
                         from.integers[i] >= 0 && from.integers[i] <= to.integers[i] &&
                         to.integers[i] <= std::ssize(result.values[i]);
      result.present[i] = valid ? 1 : 0;
      result.values[i] = result.values[i]
                             .first(valid ? static_cast<size_t>(to.integers[i]) : 0)
                             .subspan(valid ? static_cast<size_t>(from.integers[i]) : 0);
    }
    return result;
  }

  Scalars pick(const Sequences& from, const Scalars& index) {
    Scalars result = blank(from.node->type == Type::real, both(from.present, index.present));
    for (size_t i = 0; i < size_; ++i) {
      if (index.integers[i] < 0 || index.integers[i] >= std::ssize(from.values[i])) {
        result.present[i] &=
            from.node->is_text && index.integers[i] == std::ssize(from.values[i]) ? 1 : 0;
      } else if (result.present[i] != 0) {
        load(result, i, from.values[i][static_cast<size_t>(index.integers[i])], *from.node);
      }
    }
    return result;
  }

  Scalars element(const Node& node) {
    return pick(sequences(*node.operands[0]), scalars(*node.operands[1]));
  }
  Scalars current_elements(const Node& node) {
    return pick(sequences(node), constant({.op = Op::position}));
  }

  /// A size may be known where the elements are not.
  Scalars size_of(const Node& node) {
    if (node.op != Op::variable) {
      const Sequences all = sequences(node);
      Scalars result = blank(false, all.present);
      std::ranges::transform(all.values, result.integers.begin(),
                             [](const auto& each) { return std::ssize(each); });
      return result;
    }
    const Column& column = block_.columns[node.column];
    Scalars result = blank(false, everywhere());
    for (size_t i = 0; i < size_; ++i) {
      const Presence presence = column.presence[row_of(i)];
      result.integers[i] = column.values[row_of(i)];
      result.present[i] = presence != Presence::missing &&
                          (presence != Presence::too_long || result.integers[i] != 0);
    }
    return result;
  }

  template <Op Which>
  Scalars comparison(const Scalars& a, const Scalars& b) const {
    Scalars result = blank(false, both(a.present, b.present));
    if (a.is_real || b.is_real) {
      for (size_t i = 0; i < size_; ++i) {
        result.integers[i] = compare(Which, a.real(i), b.real(i)) ? 1 : 0;
      }
    } else {
      std::ranges::transform(
          a.integers, b.integers, result.integers.begin(),
          [](const Integer& x, const Integer& y) { return compare(Which, x, y) ? 1 : 0; });
    }
    return result;
  }

  Scalars comparison(Op op, const Scalars& a, const Scalars& b) const {
    switch (op) {
    case Op::equal:
      return comparison<Op::equal>(a, b);
    case Op::not_equal:
      return comparison<Op::not_equal>(a, b);
    case Op::less:
    case Op::greater:
      return op == Op::less ? comparison<Op::less>(a, b) : comparison<Op::less>(b, a);
    default:
      return op == Op::less_equal ? comparison<Op::less_equal>(a, b)
                                  : comparison<Op::less_equal>(b, a);
    }
  }

  /// Rows that have the same elements often share them, and then share the answer.
  [[nodiscard]] Scalars forms(Op op, const Sequences& a, const Sequences& b) const {
    const auto is_same = [](const Sequences& each, size_t i, size_t j) {
      return each.values[i].data() == each.values[j].data() &&
             each.values[i].size() == each.values[j].size();
    };
    std::optional<size_t> last;
    bool holds = false;
    return truths(both(a.present, b.present), [&](size_t i) {
      holds =
          last && is_same(a, i, *last) && is_same(b, i, *last) ? holds : has_form(op, a[i], b[i]);
      last = i;
      return holds;
    });
  }

  Scalars relation(Op op, const Node& left, const Node& right) {
    const bool whole =
        left.is_sequence && right.is_sequence &&
        (domain_ == nullptr || !is_comparison(op) || left.op == Op::list || right.op == Op::list);
    if (!whole) {
      return comparison(op, scalars(left), scalars(right));
    }
    const Sequences a = sequences(left);
    const Sequences b = sequences(right);
    return forms(op, a, b);
  }

  // Kleene's logic: one known operand may settle the result.
  Scalars logic(const Node& node) {
    const Scalars a = scalars(*node.operands[0]);
    const Scalars b = scalars(*node.operands[1]);
    Scalars result = blank(false, everywhere());
    const bool settling = node.op != Op::logical_and;
    for (size_t i = 0; i < size_; ++i) {
      const bool settled = (a.present[i] != 0 && a.is_true(i) == (node.op == Op::logical_or)) ||
                           (b.present[i] != 0 && b.is_true(i) == settling);
      result.present[i] = settled || (a.present[i] & b.present[i]) != 0;
      result.integers[i] = settled == settling ? 1 : 0;
    }
    return result;
  }

  Scalars membership(const Node& node) {
    const Node& wanted = *node.operands[0];
    if (node.operands[1]->op == Op::set) {
      Scalars result = blank(false, everywhere());
      for (const Expr& each : node.operands[1]->operands) {
        const Scalars same = relation(Op::equal, wanted, *each);
        result.present = both(std::move(result.present), same.present);
        std::ranges::transform(result.integers, same.integers, result.integers.begin(),
                               std::bit_or());
      }
      return result;
    }
    const Scalars value = scalars(wanted);
    const Sequences within = sequences(*node.operands[1]);
    return truths(both(value.present, within.present), [&](size_t i) {
      return std::ranges::any_of(within.values[i], [&](int64_t each) {
        if (within.node->type == Type::real) {
          return std::bit_cast<double>(each) == value.real(i);
        }
        const Integer exact = from_bits(each, *within.node);
        return value.is_real ? static_cast<double>(exact) == value.reals[i]
                             : exact == value.integers[i];
      });
    });
  }

  /// False if the sequences differ in size. Otherwise unknown unless some element is tested.
  Scalars for_all(const Node& condition) {
    std::vector<Sequences> ranged;
    for (const Node* each : ranged_sequences(condition)) {
      ranged.push_back(sequences(*each));
    }
    Scalars result = blank(false, std::vector<uint8_t>(size_));
    Domain elements;
    for (uint32_t row = 0; row < size_; ++row) {
      if (std::ranges::all_of(ranged,
                              [&](const Sequences& each) { return each.present[row] != 0; })) {
        const size_t count = ranged[0].values[row].size();
        const bool alike = std::ranges::all_of(
            ranged, [&](const Sequences& each) { return each.values[row].size() == count; });
        result.present[row] = !alike || count == 0;
        result.integers[row] = alike ? 1 : 0;
        elements.rows.insert(elements.rows.end(), alike ? count : 0, row);
        elements.positions.resize(elements.rows.size());
        std::iota(elements.positions.end() - static_cast<ptrdiff_t>(alike ? count : 0),
                  elements.positions.end(), 0);
      }
    }
    const Scalars each = Evaluator(block_, &elements, overflow_).scalars(condition);
    for (size_t i = 0; i < elements.rows.size(); ++i) {
      result.present[elements.rows[i]] |= each.present[i];
      if (each.present[i] != 0 && !each.is_true(i)) {
        result.integers[elements.rows[i]] = 0;
      }
    }
    return result;
  }

  /// Each variable counts wherever it is present.
  Scalars unchanged(const Node& node) {
    Scalars result = blank(false, std::vector<uint8_t>(size_));
    std::ranges::fill(result.integers, 1);
    for (const Expr& pair : node.operands) {
      const Scalars same = scalars(*comparing_bits(pair));
      for (size_t i = 0; i < size_; ++i) {
        result.present[i] |= same.present[i];
        result.integers[i] =
            same.present[i] != 0 && !same.is_true(i) ? Integer(0) : result.integers[i];
      }
    }
    return result;
  }

  Scalars approx(const Node& node) {
    const Scalars a = scalars(*node.operands[0]);
    const Scalars b = scalars(*node.operands[1]);
    const Scalars tolerance =
        scalars(node.operands.size() > 2 ? *node.operands[2] : *real(default_tolerance));
    return truths(both(both(a.present, b.present), tolerance.present), [&](size_t i) {
      const double scale = std::max({1.0, std::abs(a.real(i)), std::abs(b.real(i))});
      return a.real(i) == b.real(i) ||
             (std::isfinite(scale) && std::abs(a.real(i) - b.real(i)) <= tolerance.real(i) * scale);
    });
  }

  template <typename T>
  T fold(Op op, const T& a, const T& b) {
    if (op == Op::sum) {
      return arithmetic(Op::add, a, b, overflow_);
    }
    // A NaN wins, from either side.
    return !compare(Op::equal, b, b) || compare(op == Op::min ? Op::less : Op::greater, b, a) ? b
                                                                                              : a;
  }

  Scalars reduction(const Node& node) {
    const Sequences from = sequences(*node.operands[0]);
    if (node.op != Op::sum && node.op != Op::min && node.op != Op::max) {
      return forms(node.op, from,
                   {from.present, std::vector<std::span<const int64_t>>(size_), from.node});
    }
    Scalars result = blank(node.type == Type::real, from.present);
    for (size_t i = 0; i < size_; ++i) {
      if (from.values[i].empty()) {
        result.present[i] &= node.op == Op::sum ? 1 : 0;
        continue;
      }
      // Rows that have the same elements often share them.
      if (i > 0 && !result.is_real && from.values[i].data() == from.values[i - 1].data() &&
          from.values[i].size() == from.values[i - 1].size()) {
        result.integers[i] = result.integers[i - 1];
        continue;
      }
      load(result, i, from.values[i][0], *from.node);
      for (const int64_t bits : from.values[i].subspan(1)) {
        if (result.is_real) {
          result.reals[i] = fold(node.op, result.reals[i], std::bit_cast<double>(bits));
        } else {
          result.integers[i] = fold(node.op, result.integers[i], from_bits(bits, *from.node));
        }
      }
    }
    return result;
  }

  Scalars unary(const Node& node) {
    Scalars a = scalars(*node.operands[0]);
    if (node.op == Op::logical_not) {
      return truths(a.present, [&](size_t i) { return !a.is_true(i); });
    }
    if (node.op == Op::finite) {
      return truths(a.present, [&](size_t i) { return std::isfinite(a.real(i)); });
    }
    if (node.op == Op::power_of_two) {
      return truths(a.present, [&](size_t i) {
        return a.integers[i] > 0 && (a.integers[i] & (a.integers[i] - 1)) == 0;
      });
    }
    for (double& value : a.reals) {
      value = node.op == Op::abs ? std::abs(value) : -value;
    }
    for (Integer& value : a.integers) {
      if (node.op != Op::abs || value < 0) {
        value =
            arithmetic(Op::subtract, Integer(node.op == Op::bit_not ? -1 : 0), value, overflow_);
      }
    }
    return a;
  }

  Integer shifted(Op op, const Integer& a, unsigned count) {
    if (!is_exact && count >= 8 * sizeof(Integer) - 1) {
      overflow_ = true;
      return 0;
    }
    if (op == Op::shift_left) {
      return arithmetic(Op::multiply, a, Integer(Integer(1) << count), overflow_);
    }
    return a >= 0 ? a >> count : -1 - ((-1 - a) >> count);
  }

  std::optional<Integer> integer_operation(Op op, const Integer& a, const Integer& b) {
    switch (op) {
    case Op::divide:
    case Op::remainder:
      if (b == -1) {
        return op == Op::divide ? arithmetic(Op::multiply, a, b, overflow_) : Integer(0);
      }
      return b == 0 ? std::nullopt : std::optional<Integer>(op == Op::divide ? a / b : a % b);
    case Op::shift_left:
    case Op::shift_right:
      return b < 0 || b > max_shift ? std::nullopt
                                    : std::optional(shifted(op, a, static_cast<unsigned>(b)));
    case Op::bit_and:
      return a & b;
    case Op::bit_or:
      return a | b;
    case Op::bit_xor:
      return a ^ b;
    case Op::min:
    case Op::max:
      return fold(op, a, b);
    default:
      return arithmetic(op, a, b, overflow_);
    }
  }

  Scalars binary(const Node& node) {
    const Scalars a = scalars(*node.operands[0]);
    const Scalars b = scalars(*node.operands[1]);
    Scalars result = blank(node.type == Type::real, both(a.present, b.present));
    for (size_t i = 0; i < size_; ++i) {
      if (result.is_real) {
        result.reals[i] = node.op == Op::divide ? a.real(i) / b.real(i)
                          : node.op == Op::min || node.op == Op::max
                              ? fold(node.op, a.real(i), b.real(i))
                              : arithmetic(node.op, a.real(i), b.real(i), overflow_);
      } else if (std::optional<Integer> value =
                     integer_operation(node.op, a.integers[i], b.integers[i])) {
        result.integers[i] = std::move(*value);
      } else {
        result.present[i] = 0;
      }
    }
    return result;
  }

  Scalars operation(const Node& node) {
    if (node.operands.size() == 1) {
      return expects_sequence(node, 0) ? reduction(node) : unary(node);
    }
    return is_comparison(node.op) || expects_sequence(node, 0)
               ? relation(node.op, *node.operands[0], *node.operands[1])
               : binary(node);
  }

  const Block& block_;
  const Domain* domain_;
  size_t size_;
  bool& overflow_;
};

template <typename Convert>
auto evaluate_exactly(const Node& node, const Block& block, Convert convert) {
  bool overflow = false;
  auto narrow = Evaluator<int64_t>(block, nullptr, overflow).scalars(node);
  if (!overflow) {
    return convert(narrow);
  }
  overflow = false;
  auto wide = Evaluator<Wide>(block, nullptr, overflow).scalars(node);
  if (!overflow) {
    return convert(wide);
  }
  auto exact = Evaluator<Big>(block, nullptr, overflow).scalars(node);
  return convert(exact);
}

Values values_of(const Node& variable, const Column& column) {
  static_assert(static_cast<int>(Presence::present) == 1);
  const auto* present = reinterpret_cast<const uint8_t*>(column.presence.data());
  Values values{{present, present + column.presence.size()}, column.values};
  if (variable.is_unsigned &&
      std::reduce(column.values.begin(), column.values.end(), int64_t{0}, std::bit_or()) < 0) {
    const auto* bits = reinterpret_cast<const uint64_t*>(column.values.data());
    values.wide.assign(bits, bits + column.values.size());
  }
  return values;
}

void store_integers(std::vector<int64_t>& from, Values& to) {
  to.values = std::move(from);
}

template <typename Integer>
void store_integers(std::vector<Integer>& from, Values& to) {
  const Integer limit = Integer(1) << 126U;
  for (size_t i = 0; i < from.size(); ++i) {
    to.present[i] &= from[i] < limit && from[i] > -limit ? 1 : 0;
    to.wide.push_back(to.present[i] != 0 ? static_cast<Wide>(from[i]) : 0);
    to.values.push_back(static_cast<int64_t>(to.wide.back()));
  }
  if (std::ranges::equal(to.wide, to.values)) {
    to.wide.clear();
  }
}

} // namespace

std::vector<Truth> evaluate_condition(const Expr& condition, const Block& block) {
  if (condition->op == Op::implies) {
    std::vector<Truth> truths = evaluate_condition(condition->operands[0], block);
    if (std::ranges::find(truths, Truth::held) == truths.end()) {
      return std::vector<Truth>(truths.size());
    }
    std::ranges::transform(
        truths, evaluate_condition(condition->operands[1], block), truths.begin(),
        [](Truth premise, Truth claim) { return premise == Truth::held ? claim : Truth::unknown; });
    return truths;
  }
  if (std::optional<std::vector<Truth>> truths = scan_linear(*condition, block)) {
    return std::move(*truths);
  }
  return evaluate_exactly(*condition, block, [](const auto& result) {
    std::vector<Truth> truths(result.present.size());
    for (size_t i = 0; i < truths.size(); ++i) {
      truths[i] = static_cast<Truth>(result.present[i] * (result.is_true(i) ? 2 : 1));
    }
    return truths;
  });
}

TruthCounts count_truths(std::span<const Truth> truths) {
  // Short pieces are counted in bytes, many to a vector register.
  constexpr size_t piece = 240;
  TruthCounts counts;
  for (size_t at = 0; at < truths.size(); at += piece) {
    uint8_t violated = 0;
    uint8_t held = 0;
    for (const Truth truth : truths.subspan(at, std::min(piece, truths.size() - at))) {
      violated += truth == Truth::violated ? 1 : 0;
      held += truth == Truth::held ? 1 : 0;
    }
    counts = {counts.violated + violated, counts.held + held};
  }
  return counts;
}

Values evaluate(const Expr& scalar, const Block& block) {
  if (scalar->op == Op::variable) {
    return values_of(*scalar, block.columns[scalar->column]);
  }
  return evaluate_exactly(*scalar, block, [](auto& result) {
    Values values{.present = std::move(result.present)};
    store_integers(result.integers, values);
    std::ranges::transform(result.reals, std::back_inserter(values.values), real_bits);
    for (size_t i = 0; i < values.size(); ++i) {
      values.values[i] = values.present[i] != 0 ? values.values[i] : 0;
    }
    return values;
  });
}

} // namespace tacit::spec
