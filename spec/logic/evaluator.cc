// Each term of the core is evaluated for all rows before its parent is. The first attempt is in
// int64_t; if anything overflows, the same code runs again in 128 bits, and then on integers of
// unbounded size.
//
// Within `exists`, the rows are a sequence's elements. An inner evaluator knows which sample and
// which position each stands for, and takes what does not vary by element from the outer one.
#include "spec/logic/evaluator.h"

#include "spec/core/sequence_forms.h"
#include "spec/logic/call_truths.h"
#include "spec/logic/exact_numbers.h"
#include "spec/logic/linear_scan.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <tuple>

namespace tacit::spec {

using namespace trace;

namespace {

using core::Code;
using core::Sort;
using core::Term;
using Flag = uint8_t;
using Span = std::span<const int64_t>;

/// The elements of so many rows at a time fit a core's cache.
constexpr size_t elements_at_once = 4096;

bool has(const std::vector<Flag>& flags, Flag wanted) {
  return !flags.empty() && std::memchr(flags.data(), wanted, flags.size()) != nullptr;
}

bool is_same(Span a, Span b) {
  return a.data() == b.data() && a.size() == b.size();
}

template <typename Integer>
class Evaluator {
public:
  Evaluator(const Block& block, size_t terms, bool& overflow)
      : block_(block), size_(block.rows()), results_(terms), overflow_(overflow) {}

  /// `T` is Flag, Integer, double or Span, as the term's sort has it.
  template <typename T>
  std::vector<T>& of(const Term& term) {
    auto& known = std::get<std::vector<T>>(results_[term.id]);
    if (known.empty()) {
      known = outer_ != nullptr && !term.uses_position ? gathered(outer_->of<T>(term))
                                                       : compute(term, T());
    }
    return known;
  }

private:
  using Result =
      std::tuple<std::vector<Flag>, std::vector<Integer>, std::vector<double>, std::vector<Span>>;

  /// The sequences of a term. Within `exists`, they are not copied for each element.
  struct Sequences {
    const Span* spans;
    const uint32_t* rows;

    Span operator[](size_t i) const { return spans[rows == nullptr ? i : rows[i]]; }
  };

  Sequences sequences(const Term& term) {
    if (outer_ != nullptr && !term.uses_position) {
      return {outer_->of<Span>(term).data(), rows_.data()};
    }
    return {of<Span>(term).data(), nullptr};
  }

  template <typename T, typename Make>
  [[nodiscard]] std::vector<T> for_rows(const Make& make) const {
    std::vector<T> result(size_);
    // Work through local variables, since a store of a byte could alias the members.
    T* to = result.data();
    for (size_t i = 0, count = size_; i < count; ++i) {
      to[i] = make(i);
    }
    return result;
  }

  template <typename T>
  [[nodiscard]] std::vector<T> gathered(const std::vector<T>& from) const {
    return for_rows<T>([all = from.data(), rows = rows_.data()](size_t i) { return all[rows[i]]; });
  }

  /// Applies `combine` to a term's two operands, row by row.
  template <typename To, typename From, typename Combine>
  std::vector<To> pairwise(const Term& term, Combine combine) {
    const From* a = of<From>(term[0]).data();
    const From* b = of<From>(term[1]).data();
    return for_rows<To>([=](size_t i) { return combine(a[i], b[i]); });
  }

  [[nodiscard]] const Column& column_of(const Term& term) const {
    return block_.columns[term.source->column];
  }

  template <typename T>
  T from_bits(int64_t bits, abi::Number number) {
    if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(bits);
    } else if (number == abi::Number::unsigned_64 && bits < 0) {
      overflow_ |= std::is_same_v<Integer, int64_t>;
      return static_cast<Integer>(static_cast<uint64_t>(bits));
    } else {
      return bits;
    }
  }

  template <typename T>
  std::vector<Flag> comparison(const Term& term) {
    switch (term.op) {
    case Op::less:
      return pairwise<Flag, T>(term, std::less());
    case Op::less_equal:
      return pairwise<Flag, T>(term, std::less_equal());
    case Op::greater:
      return pairwise<Flag, T>(term, std::greater());
    case Op::greater_equal:
      return pairwise<Flag, T>(term, std::greater_equal());
    case Op::equal:
      return pairwise<Flag, T>(term, std::equal_to());
    default:
      return pairwise<Flag, T>(term, std::not_equal_to());
    }
  }

  std::vector<Flag> comparison(const Term& term) {
    if (std::optional<std::vector<Flag>> scanned =
            outer_ == nullptr ? scan_linear(term, block_) : std::nullopt) {
      return std::move(*scanned);
    }
    return term[0].sort == Sort::real ? comparison<double>(term) : comparison<Integer>(term);
  }

  /// The second operand is left alone where the first settles every row.
  std::vector<Flag> connective(const Term& term) {
    const bool is_both = term.code == Code::both;
    if (const std::vector<Flag>& first = of<Flag>(term[0]); !has(first, is_both ? 1 : 0)) {
      return first;
    }
    return is_both ? pairwise<Flag, Flag>(term, std::bit_and<Flag>())
                   : pairwise<Flag, Flag>(term, std::bit_or<Flag>());
  }

  /// Rows that have the same elements often share them, and then share the answer.
  template <typename T, typename Answer>
  std::vector<T> by_elements(const Term& left, const Term& right, Answer answer) {
    const Sequences a = sequences(left);
    const Sequences b = sequences(right);
    T last{};
    return for_rows<T>([&](size_t i) {
      if (i == 0 || !is_same(a[i], a[i - 1]) || !is_same(b[i], b[i - 1])) {
        last = answer(a[i], b[i]);
      }
      return last;
    });
  }

  std::vector<Flag> form(const Term& term) {
    if (term.operands[1] == nullptr) {
      return by_elements<Flag>(term[0], term[0], [&](Span a, Span /*same*/) {
        return has_form(term.op, {a, term[0].number}, {{}, term[0].number});
      });
    }
    return by_elements<Flag>(term[0], term[1], [&](Span a, Span b) {
      return has_form(term.op, {a, term[0].number}, {b, term[1].number});
    });
  }

  std::vector<Flag> identical(const Term& term) {
    if (term[0].sort == Sort::sequence) {
      return by_elements<Flag>(term[0], term[1], abi::forms::are_equal<int64_t>);
    }
    return pairwise<Flag, double>(term,
                                  [](double a, double b) { return real_bits(a) == real_bits(b); });
  }

  template <typename Element, typename Needle>
  std::vector<Flag> contains(const Term& term) {
    const Sequences within = sequences(term[0]);
    const std::vector<Needle>& needles = of<Needle>(term[1]);
    return for_rows<Flag>([&](size_t i) {
      return std::ranges::any_of(within[i], [&](int64_t bits) {
        return static_cast<Needle>(from_bits<Element>(bits, term[0].number)) == needles[i];
      });
    });
  }

  std::vector<Flag> contains(const Term& term) {
    if (element_sort(term[0]) == Sort::real) {
      return contains<double, double>(term);
    }
    return term[1].sort == Sort::real ? contains<Integer, double>(term)
                                      : contains<Integer, Integer>(term);
  }

  std::vector<Flag> exists(const Term& term) {
    const std::vector<Span>& ranged = of<Span>(term[0]);
    std::vector<Flag> found(size_);
    for (uint32_t row = 0; row < size_;) {
      Evaluator inner(block_, results_.size(), overflow_);
      for (; row < size_ && inner.rows_.size() < elements_at_once; ++row) {
        inner.rows_.insert(inner.rows_.end(), ranged[row].size(), row);
      }
      inner.outer_ = this;
      inner.size_ = inner.rows_.size();
      if (const std::vector<Flag>& truths = inner.of<Flag>(term[1]); has(truths, 1)) {
        for (size_t i = 0; i < truths.size(); ++i) {
          found[inner.rows_[i]] |= truths[i];
        }
      }
    }
    return found;
  }

  std::vector<Flag> compute(const Term& term, Flag /*sort*/) {
    switch (term.code) {
    case Code::has_value:
      return for_rows<Flag>([presence = column_of(term).presence.data()](size_t i) {
        return presence[i] == Presence::present;
      });
    case Code::has_size:
      return for_rows<Flag>([&column = column_of(term)](size_t i) { return column.has_size(i); });
    case Code::negation:
      return for_rows<Flag>([a = of<Flag>(term[0]).data()](size_t i) { return a[i] ^ 1U; });
    case Code::both:
    case Code::either:
      return connective(term);
    case Code::comparison:
      return comparison(term);
    case Code::identical:
      return identical(term);
    case Code::is_finite:
      return for_rows<Flag>(
          [a = of<double>(term[0]).data()](size_t i) { return std::isfinite(a[i]); });
    case Code::contains:
      return contains(term);
    case Code::form:
      return form(term);
    case Code::exists:
      return exists(term);
    case Code::calls:
      return for_rows<Flag>([truths = evaluate_call_form(*term.source, block_),
                             wanted = term.integer != 0 ? Truth::held : Truth::violated](size_t i) {
        return truths[i] == wanted;
      });
    default:
      return std::vector<Flag>(size_, term.is_truth(true) ? 1 : 0);
    }
  }

  template <typename T>
  std::vector<T> elements(const Term& term) {
    const Sequences from = sequences(term[0]);
    const Integer* index = of<Integer>(term[1]).data();
    return for_rows<T>([&, number = term[0].number](size_t i) {
      const Span all = from[i];
      return index[i] >= 0 && index[i] < std::ssize(all)
                 ? from_bits<T>(all[static_cast<size_t>(index[i])], number)
                 : T(0);
    });
  }

  template <typename T>
  T reduce(Op op, Span all, abi::Number number) {
    T total = all.empty() ? T(0) : from_bits<T>(all[0], number);
    for (size_t i = 1; i < all.size(); ++i) {
      const T next = from_bits<T>(all[i], number);
      if (op == Op::sum) {
        total = exact::ring_operation(Op::add, total, next, overflow_);
      } else if (!compare(Op::equal, next, next) || (op == Op::min ? next < total : next > total)) {
        total = next;
      }
    }
    return total;
  }

  /// What integers and reals have in common.
  template <typename T>
  std::vector<T> numbers(const Term& term) {
    switch (term.code) {
    case Code::choice: {
      const Flag* test = of<Flag>(term[0]).data();
      const T* a = of<T>(term[1]).data();
      const T* b = of<T>(term[2]).data();
      return for_rows<T>([=](size_t i) { return test[i] != 0 ? a[i] : b[i]; });
    }
    case Code::arithmetic:
      return pairwise<T, T>(term, [this, op = term.op](const T& a, const T& b) {
        return exact::arithmetic(op, a, b, overflow_);
      });
    case Code::element:
      return elements<T>(term);
    case Code::reduction:
      return by_elements<T>(term[0], term[0], [&](Span all, Span /*same*/) {
        return reduce<T>(term.op, all, term[0].number);
      });
    default: // a variable or a size
      return for_rows<T>([this, bits = column_of(term).values.data(), number = term.number](
                             size_t i) { return from_bits<T>(bits[i], number); });
    }
  }

  std::vector<Integer> compute(const Term& term, const Integer& /*sort*/) {
    if (term.code == Code::constant) {
      overflow_ |=
          std::is_same_v<Integer, int64_t> && term.integer != static_cast<int64_t>(term.integer);
      return std::vector<Integer>(size_, static_cast<Integer>(term.integer));
    }
    if (term.code == Code::position) {
      int64_t position = 0;
      return for_rows<Integer>([&](size_t i) {
        return position = i > 0 && rows_[i] == rows_[i - 1] ? position + 1 : 0;
      });
    }
    return numbers<Integer>(term);
  }

  std::vector<double> compute(const Term& term, double /*sort*/) {
    if (term.code == Code::to_real) {
      return for_rows<double>(
          [a = of<Integer>(term[0]).data()](size_t i) { return static_cast<double>(a[i]); });
    }
    return term.code == Code::constant ? std::vector<double>(size_, term.real)
                                       : numbers<double>(term);
  }

  std::vector<Span> compute(const Term& term, Span /*sort*/) {
    if (term.code == Code::constant) {
      return std::vector<Span>(size_, term.source->list);
    }
    if (term.code == Code::value) {
      return for_rows<Span>([&column = column_of(term)](size_t i) { return column.sequence(i); });
    }
    const Sequences whole = sequences(term[0]);
    const std::vector<Integer>& from = of<Integer>(term[1]);
    const std::vector<Integer>& to = of<Integer>(term[2]);
    return for_rows<Span>([&](size_t i) {
      const bool is_valid = from[i] >= 0 && from[i] <= to[i] && to[i] <= std::ssize(whole[i]);
      return is_valid
                 ? whole[i].first(static_cast<size_t>(to[i])).subspan(static_cast<size_t>(from[i]))
                 : Span();
    });
  }

  const Block& block_;
  size_t size_;
  std::vector<Result> results_; ///< by the term's id
  bool& overflow_;
  Evaluator* outer_ = nullptr;
  std::vector<uint32_t> rows_; ///< for each row of this evaluator, the outer one's row
};

/// Calls `use` with ever wider evaluators, until nothing overflows.
template <typename Use>
auto evaluate_exactly(const core::Terms& terms, const Block& block, Use use) {
  bool overflow = false;
  auto result = use(Evaluator<int64_t>(block, terms.size(), overflow));
  if (std::exchange(overflow, false)) {
    result = use(Evaluator<Wide>(block, terms.size(), overflow));
  }
  return overflow ? use(Evaluator<exact::Big>(block, terms.size(), overflow)) : std::move(result);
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

std::vector<Truth> Condition::truths(const Block& block) const {
  return evaluate_exactly(terms_, block, [&](auto evaluator) {
    const std::vector<Flag>& fails = evaluator.template of<Flag>(verdict_.fails);
    std::vector<Truth> truths(fails.size());
    std::ranges::transform(fails, evaluator.template of<Flag>(verdict_.holds), truths.begin(),
                           [](Flag failed, Flag held) {
                             const Truth otherwise = held != 0 ? Truth::held : Truth::unknown;
                             return failed != 0 ? Truth::violated : otherwise;
                           });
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
  core::Terms terms;
  const core::Partial partial = core::value_of(scalar, terms);
  return evaluate_exactly(terms, block, [&]<typename Integer>(Evaluator<Integer> evaluator) {
    Values values{.present = evaluator.template of<Flag>(partial.defined)};
    if (partial.value.sort == Sort::real) {
      std::ranges::transform(evaluator.template of<double>(partial.value),
                             std::back_inserter(values.values), real_bits);
    } else {
      store_integers(evaluator.template of<Integer>(partial.value), values);
    }
    for (size_t i = 0; i < values.size(); ++i) {
      values.values[i] = values.present[i] != 0 ? values.values[i] : 0;
    }
    return values;
  });
}

} // namespace tacit::spec
