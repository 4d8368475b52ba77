// A candidate invariant, with what is needed to judge whether it holds only by chance.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::inference {

/// What a line is about. A spec prints a point's lines in this order.
enum class Topic : uint8_t {
  equation,
  null,
  value,
  sequence,
  order,
  bound,
  arithmetic,
  condition,
  rule,
  frame,
  modifies
};

/// Where a premise was taken from.
enum class PremiseSource : uint8_t {
  none,
  branch,   ///< a condition in the code
  result,   ///< the result's sign, nullness or value
  site,     ///< a return statement
  category, ///< a bool or an enum
  data,     ///< a value or a threshold that the samples suggest
};

/// What suggested a candidate. It bears on whether the line is enforced.
enum class Reason : uint8_t {
  samples,   ///< nothing but the values that were seen
  assertion, ///< the source asserts it at this very place; it is enforced if it held
  hint,      ///< an assertion or a guard elsewhere in the code
  shape,     ///< how objects are linked: links that agree, ends, rings, lengths and order
};

/// A `surprise` that is to be measured, on rows whose columns have been shuffled.
inline constexpr double by_shuffling = -1;

struct Candidate {
  spec::Expr claim;
  Topic topic = Topic::value;
  /// The evidence that one agreeing sample gives, in nats: minus the logarithm of the probability
  /// that it agrees by chance.
  double surprise = by_shuffling;
  /// The correction for multiple testing, in nats: the logarithm of the number of similar
  /// candidates that the family could have proposed instead.
  double search_cost = 0;
  /// Conditions that select the samples which test it hardest, such as those near a bound. Its
  /// support is limited by how often the rarest of these is met.
  std::vector<spec::Expr> hard_cases;
  /// It counts as chance unless its variables took this many combinations of values.
  size_t least_distinct = 0;
  /// It looks like the range that the inputs happened to have, which is never enforced.
  bool is_incidental = false;
  /// A correct program may well break it, whatever the tests do. It is shown, and never enforced.
  bool is_habit = false;
  spec::Expr premise;
  PremiseSource source = PremiseSource::none;
  /// A statement of the function implies it, so it needs little evidence. Any premise is then a
  /// part of `claim`.
  bool is_in_code = false;
  /// For a decision rule, the share of the rows with its outcome that it covers.
  double coverage = 1;
  Reason reason = Reason::samples;

  [[nodiscard]] spec::Expr whole() const {
    return premise == nullptr ? claim : make(spec::Op::implies, {premise, claim});
  }
};

using Candidates = std::vector<Candidate>;

} // namespace tacit::inference
