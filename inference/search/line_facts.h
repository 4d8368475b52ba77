// What is known about one candidate, for the exclusions and the features to judge it by.
#pragma once

#include "inference/search/program_facts.h"
#include "inference/search/support.h"
#include "inference/search/variable_roles.h"

namespace tacit::inference {

/// The context of one search: its point, and the runs that it learns from.
struct SearchContext {
  const trace::Point& point;
  const ProgramFacts& program_facts;
  const VariableRoles& roles;
  const Training& training;
  CandidateTester& tester;
};

bool holds_characters(const trace::Variable& variable);

struct LineFacts : SearchContext {
  LineFacts(const SearchContext& context, const Candidate& proposed);

  [[nodiscard]] const trace::Variable& subject() const { return *variables[0]; }
  [[nodiscard]] bool is_conditional() const { return candidate.premise != nullptr; }
  [[nodiscard]] bool is_of_one_value() const { return variables.size() == 1; }
  /// Whether it relates different variables, and not just one variable to its value on entry.
  [[nodiscard]] bool relates_paths() const;
  /// Whether all of its variables, or any, have one of these bits of `Touch`.
  [[nodiscard]] bool all_are(uint8_t touches) const;
  [[nodiscard]] bool any_is(uint8_t touches) const;
  [[nodiscard]] bool has_kind(trace::Kind kind) const;
  [[nodiscard]] bool has_step(trace::Path::Move move) const;
  /// Whether it is about the values of characters or bytes.
  [[nodiscard]] bool has_characters() const;
  /// Whether it orders values, with `<`, `min` or the like.
  [[nodiscard]] bool has_order() const;
  /// Whether the function changed the value in some call that meets the premise.
  [[nodiscard]] bool is_output(size_t column) const;

  const Candidate& candidate;
  spec::Expr claim; ///< without the premise
  Topic topic;      ///< for a decision rule, that of its outcome
  /// The claim's columns. Lines on the order of calls, and `modifies` lines, have none.
  std::vector<size_t> columns;
  std::vector<const trace::Variable*> variables;
  bool has_output = false;
};

} // namespace tacit::inference
