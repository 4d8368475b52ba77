// What a candidate claims, apart from its premise, and of which sort of variables.
#pragma once

#include "inference/search/roles.h"
#include "inference/terms/candidate.h"

namespace tacit::inference {

/// Whether each constant is a small one, or one that the code has.
bool has_natural_constants(const spec::Expr& expr, const trace::Point& point);

/// With `<=` for `<` between a size and a position that is not read at. Texts in tests tend to end
/// alike, as in a newline, so that no position ever comes to the end.
spec::Expr up_to_the_end(const spec::Expr& line, const trace::Point& point);

struct Claim {
  Claim(const Candidate& candidate, const trace::Point& point, const Roles& roles);

  [[nodiscard]] const trace::Variable& subject() const { return *variables[0]; }
  [[nodiscard]] bool relates() const { return variables.size() > 1; }
  /// Whether its variables are one path, perhaps on entry and now.
  [[nodiscard]] bool is_of_one_path() const { return subject().path == variables.back()->path; }
  /// Whether each variable, or some, has one of these bits of `Touch`.
  [[nodiscard]] bool all_are(uint8_t touches) const;
  [[nodiscard]] bool any_is(uint8_t touches) const;
  [[nodiscard]] bool has_characters() const;
  [[nodiscard]] bool has_kind(trace::Kind kind) const;
  [[nodiscard]] bool is_of_arguments_and_result() const;
  /// Whether it says that an argument is among some elements, or is not, given an outcome.
  [[nodiscard]] bool is_a_search() const;
  /// Whether it relates fields of one object that only callees touch, or equates those of an inner
  /// object. If that were more than the way that the tests use it, its type would say so.
  [[nodiscard]] bool is_a_callees_affair() const;
  /// Whether it is arithmetic of a kind that the code does not do with these values.
  [[nodiscard]] bool is_numerology(trace::PointKind point) const;
  /// True of any data: an element is in its array, and equal subscripts give equal elements.
  [[nodiscard]] bool is_empty(const trace::Point& point, const Roles& roles) const;
  /// Whether a bound on an input keeps the code from going wrong: it is on a subscript, on the
  /// length of an array whose elements are named, or on the size of a container.
  [[nodiscard]] bool is_relied_on(const trace::Point& point) const;

  spec::Expr expr;
  Topic topic;
  bool is_conditional;
  bool is_under_an_outcome; ///< its premise is a result or an exit
  std::vector<size_t> columns;
  std::vector<const trace::Variable*> variables;
  bool has_output = false;
  bool is_natural;
};

} // namespace tacit::inference
