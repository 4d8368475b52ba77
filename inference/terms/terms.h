// Terms: the values that the families look for invariants among. They are a point's variables, and
// what is derived from those, such as sizes, extremes and elements.
#pragma once

#include "spec/logic/evaluator.h"

namespace tacit::inference {

/// How many of a point's samples were kept, which limits what can be inferred from them.
enum class Retention : uint8_t {
  complete, ///< every distinct sample
  thinned,  ///< only the witnesses that a Sieve chose
  mixed,    ///< thinned, and merged from differing descriptions of the point
};

struct Term {
  enum class Role : uint8_t { plain, size, least, greatest, element, derived };
  spec::Expr expr;
  Role role = Role::plain;
  const trace::Variable* variable = nullptr; ///< the variable that it is, or is derived from
  size_t column = 0;
  int group = trace::any_group;
  bool is_input = false;  ///< known on entry to the function
  bool is_lookup = false; ///< an element of a table that never changes
  bool is_linear = false; ///< whether a Sieve includes it in the affine hull of its group
  /// One of the first few, which are also tried under premises and with sequences.
  bool is_primary = false;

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
  bool is_primary = false;
};

struct Terms {
  trace::PointPtr point;
  Retention retention = Retention::complete;
  bool all = false; ///< whether every candidate is wanted, however little it says
  std::vector<Term> scalars;
  std::vector<SequenceTerm> sequences;
};

/// Chooses the point's terms. If `rows` are complete, terms that they show to be uninformative are
/// left out, and more kinds of term are derived.
Terms terms_of(const trace::PointPtr& point, Retention retention, const trace::Block* rows,
               bool all);

/// The term's value in each row, with reals as keys: see `make_keys`.
spec::Values keys_of(const Term& term, const trace::Block& block);

/// The first row in which the columns differ, in a value or in whether there is one.
std::optional<size_t> first_change(const trace::Column& now, const trace::Column& before);
inline bool is_never_changed(const trace::Column& now, const trace::Column& before) {
  return !first_change(now, before);
}

/// Whether both are the same term, and `before` is its value on entry.
bool is_post_state_of(const Term& now, const Term& before);
/// Whether the program ever relates the two.
bool are_comparable(const Term& a, const Term& b);
bool are_comparable(const SequenceTerm& a, const SequenceTerm& b);
/// Whether the scalar is the kind of thing that the sequence holds.
bool are_comparable(const SequenceTerm& a, const Term& b);

} // namespace tacit::inference
