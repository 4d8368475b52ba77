// The small typed language that every expression is lowered to. All its operations are total, so a
// back end needs no rules for missing values: those are in meaning.cc alone.
#pragma once

#include "abi/sequence_forms.h"
#include "spec/expr/expr.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <array>
#include <deque>

namespace tacit::spec::core {

/// Integers are exact, and reals are doubles.
enum class Sort : uint8_t { truth, integer, real, sequence };

/// The operations, each with its operands. Where the result would be undefined it is 0 or empty,
/// and no verdict depends on it.
enum class Code : uint8_t {
  constant,   ///< a truth or a number in `integer` or `real`, or the list in `source`
  has_value,  ///< whether the sample has the variable `source`; for a sequence, its elements
  has_size,   ///< whether it has the size of that sequence
  value,      ///< of that variable
  size,       ///< of that sequence
  position,   ///< of the element that `exists` is at
  negation,   ///< (truth)
  both,       ///< (truth, truth); the first may guard the second
  either,     ///< (truth, truth)
  choice,     ///< (truth, if so, if not)
  comparison, ///< (a, b) of one sort, by `op`; false with a NaN, so reals have no `!=`
  identical,  ///< (a, b): whether two reals, or two sequences, have the same bits
  is_finite,  ///< (real)
  to_real,    ///< (integer)
  arithmetic, ///< (a, b) of one sort, by `op`; division rounds toward 0, and `>>` rounds down
  element,    ///< (sequence, index)
  slice,      ///< (sequence, from, to)
  reduction,  ///< (sequence), by `op`: its sum, min or max, in which a NaN wins
  contains,   ///< (sequence, number); compared as reals if either is
  form,       ///< (sequence) or (sequence, sequence), by `op`: see abi/sequence_forms.h
  exists,     ///< (sequence, truth): whether it is true at some position of the sequence
  calls,      ///< whether the call form in `source` held, if `integer` is 1, or else was broken
};

/// `arithmetic` shifts by no more than this.
inline constexpr int widest_shift = 4096;

struct Term {
  Code code = Code::constant;
  Sort sort = Sort::truth;
  Op op = Op::integer;
  std::array<const Term*, 3> operands{};
  Wide integer = 0;
  double real = 0;
  Expr source; ///< what it was lowered from, if it is a variable, a call form or a written constant
  abi::Number number = abi::Number::plain; ///< of a variable, or of a sequence's elements

  // `Terms::add` computes the remaining fields.
  size_t id = 0;                  ///< from 0, and greater than the ids of its operands
  bool uses_position = false;     ///< it depends on `Code::position`
  bool takes_linear_time = false; ///< evaluating it takes time linear in a sequence's length

  [[nodiscard]] const Term& operator[](size_t index) const { return *operands[index]; }
  [[nodiscard]] bool is_truth(bool value) const {
    return code == Code::constant && sort == Sort::truth && (integer != 0) == value;
  }
};

/// Owns terms and hash-conses them, so that equal terms have one address. It also folds boolean
/// constants.
class Terms {
public:
  const Term& add(Term term);
  [[nodiscard]] size_t size() const { return terms_.size(); }

  const Term& truth(bool value);
  const Term& integer(Wide value);
  const Term& real(double value);
  const Term& negation(const Term& a);
  const Term& both(const Term& a, const Term& b);
  const Term& either(const Term& a, const Term& b);
  const Term& choice(const Term& test, const Term& a, const Term& b);
  const Term& to_real(const Term& a);
  /// These two convert both operands to reals if either is one.
  const Term& comparison(const Term& a, Op op, const Term& b);
  const Term& arithmetic(const Term& a, Op op, const Term& b);
  /// The sequence's elements must be present.
  const Term& size_of(const Term& sequence);
  const Term& element(const Term& sequence, const Term& index);
  const Term& exists(const Term& sequence, const Term& truth);

private:
  struct ByParts {
    size_t operator()(const Term* term) const;
    bool operator()(const Term* a, const Term* b) const;
  };

  const Term& connect(Code code, const Term& a, const Term& b);

  std::deque<Term> terms_;
  boost::unordered_flat_set<const Term*, ByParts, ByParts> known_;
};

/// The sort of a sequence's elements.
inline Sort element_sort(const Term& sequence) {
  return sequence.number == abi::Number::real ? Sort::real : Sort::integer;
}

} // namespace tacit::spec::core
