// Evaluates a bound expression on every row of a block at once. Integer arithmetic is exact.
#pragma once

#include "spec/core/meaning.h"
#include "trace/model/block.h"

namespace tacit::spec {

enum class Truth : uint8_t {
  unknown, ///< an operand is missing, a subscript is out of range, or a divisor is 0
  violated,
  held,
};

/// A condition that is lowered once, to be evaluated on many blocks.
class Condition {
public:
  explicit Condition(const Expr& expr) : verdict_(core::verdict_of(expr, terms_)) {}
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;

  /// An implication whose premise is false is unknown too: that row does not test it.
  [[nodiscard]] std::vector<Truth> truths(const trace::Block& block) const;

private:
  core::Terms terms_;
  core::Verdict verdict_;
};

inline std::vector<Truth> evaluate_condition(const Expr& condition, const trace::Block& block) {
  return Condition(condition).truths(block);
}

struct TruthCounts {
  uint64_t violated = 0;
  uint64_t held = 0;
};
TruthCounts count_truths(std::span<const Truth> truths);

struct Values {
  std::vector<uint8_t> present; ///< 1 or 0
  std::vector<int64_t> values;  ///< 0 where missing; a real's bits; the low bits if they are wide
  std::vector<Wide> wide;       ///< all the values, if any of them needs more than int64_t

  [[nodiscard]] size_t size() const { return values.size(); }
  [[nodiscard]] Wide at(size_t row) const { return wide.empty() ? values[row] : wide[row]; }
  bool operator==(const Values&) const = default;
};

/// Evaluates a scalar in each row. A value that does not fit `Wide` counts as missing.
Values evaluate(const Expr& scalar, const trace::Block& block);

} // namespace tacit::spec
