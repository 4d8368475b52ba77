// A possible invariant, with what it takes to judge whether chance would explain it.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::inference {

/// In the order that a reader most wants them.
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
enum class Source : uint8_t {
  none,
  branch,   ///< a condition in the code
  result,   ///< the result's sign, nullness or value
  site,     ///< a return statement
  category, ///< a bool or an enum
  data,     ///< a value or a threshold that the samples suggest
};

/// What suggested a candidate. A family need say no more than this to have its lines weighed well.
enum class Reason : uint8_t {
  samples,   ///< nothing but the values that were seen
  assertion, ///< the authors assert it at this very place; it is enforced if it held
  hint,      ///< an assertion or a guard elsewhere in the code
  shape,     ///< how objects are linked: links that agree, ends, rings, lengths and order
};

/// Asks for the surprise to be measured, on rows whose columns are shuffled.
inline constexpr double by_shuffling = -1;

struct Candidate {
  spec::Expr claim;
  Topic topic = Topic::value;
  /// How unlikely one sample was to agree with it by chance, in nats.
  double surprise = by_shuffling;
  /// The logarithm of the number of others like it that might have been chosen.
  double search = 0;
  /// Samples that test it hardest. It is supported only as often as the rarest of these is seen.
  std::vector<spec::Expr> hard_cases;
  /// It says nothing unless its variables took this many combinations of values.
  size_t least_distinct = 0;
  /// It looks like the range that the inputs happened to have, which is never enforced.
  bool is_incidental = false;
  spec::Expr premise;
  Source source = Source::none;
  /// The code says as much, so it needs little evidence. `claim` has any premise in it.
  bool is_in_code = false;
  /// Of a learned rule: the share of its outcome that it accounts for.
  double coverage = 1;
  Reason reason = Reason::samples;

  [[nodiscard]] spec::Expr whole() const {
    return premise == nullptr ? claim : make(spec::Op::implies, {premise, claim});
  }
};

using Candidates = std::vector<Candidate>;

} // namespace tacit::inference
