// The values that invariants are looked for among: a point's variables, and what is derived from
// them.
#pragma once

#include "spec/logic/evaluator.h"

namespace tacit::inference {

/// How much of a point's samples was kept, which limits what can be looked for.
enum class Reach : uint8_t {
  complete, ///< every distinct sample
  thinned,  ///< the witnesses that a Sieve chose
  mixed,    ///< thinned, under descriptions of the point that differ
};

struct Term {
  enum class Role : uint8_t { plain, size, least, greatest, element, derived };
  spec::Expr expr;
  Role role = Role::plain;
  const trace::Variable* variable = nullptr; ///< that it is, or is taken from
  size_t column = 0;
  int group = trace::any_group;
  bool is_input = false;    ///< known on entry to the function
  bool is_lookup = false;   ///< an element of a table that never changes
  bool is_linear = false;   ///< whether a Sieve keeps the hull of its group with it
  bool is_combined = false; ///< among the first few, which are tried with premises and sequences

  [[nodiscard]] spec::Type type() const { return expr->type; }
  [[nodiscard]] trace::Kind kind() const {
    return role == Role::size ? trace::Kind::integer : variable->kind;
  }
  /// Whether it is a variable or a size, and not computed from elements.
  [[nodiscard]] bool is_basic() const { return base::is_among(role, {Role::plain, Role::size}); }
  [[nodiscard]] bool is_extreme() const {
    return base::is_among(role, {Role::least, Role::greatest});
  }
  /// The value with this key in a summary, as the term's type spells it.
  [[nodiscard]] spec::Expr literal(spec::Wide key) const;
};

struct SequenceTerm {
  spec::Expr expr;
  const trace::Variable* variable = nullptr;
  bool is_input = false;
  bool is_constant = false;
  bool is_single = false; ///< it never has more than one element
  spec::Expr before;      ///< its value on entry, if that is recorded
  bool is_unchanged = false;
  bool is_combined = false;
};

struct Terms {
  trace::PointPtr point;
  Reach reach = Reach::complete;
  bool all = false; ///< whether every candidate is wanted, however little it says
  std::vector<Term> scalars;
  std::vector<SequenceTerm> sequences;
};

/// With complete `rows`, terms that they show to say nothing are left out, and more kinds are
/// derived.
Terms terms_of(const trace::PointPtr& point, Reach reach, const trace::Block* rows, bool all);

/// The term's values as summaries take them.
spec::Values keys_of(const Term& term, const trace::Block& block);

/// The first row in which they differ, if only in whether a value is there.
std::optional<size_t> first_change(const trace::Column& now, const trace::Column& before);
inline bool is_never_changed(const trace::Column& now, const trace::Column& before) {
  return !first_change(now, before);
}

/// Whether `now` is `before` at a later point.
bool are_twins(const Term& now, const Term& before);
/// Whether the program ever relates the two.
bool are_comparable(const Term& a, const Term& b);
bool are_comparable(const SequenceTerm& a, const SequenceTerm& b);
/// Whether the scalar is the kind of thing that the sequence holds.
bool are_comparable(const SequenceTerm& a, const Term& b);

} // namespace tacit::inference
