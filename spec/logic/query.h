// Translates lines into Z3 formulas.
#pragma once

#include "spec/core/terms.h"

#include <z3++.h>

#include <functional>
#include <map>
#include <set>

namespace tacit::spec {

/// All its formulas are about one symbolic sample, which has every variable that the lines name.
class Query {
public:
  explicit Query(z3::context& context);

  /// The formula that says that the sample breaks the line.
  z3::expr fails(const Expr& line);
  /// The axioms for the uninterpreted functions in those formulas. Call it after the last `fails`.
  z3::expr axioms();

private:
  using Term = core::Term;

  z3::expr translate(const Term& term);
  z3::expr truth(const Term& term);
  z3::expr number(const Term& term);
  z3::expr sequence(const Term& term);
  z3::expr comparison(const Term& term);
  z3::expr arithmetic(const Term& term);
  z3::expr real_constant(double value);
  z3::expr to_real(const Term& term);
  z3::expr exists(const Term& term);
  z3::expr contains(const Term& term);
  z3::expr reduction(const Term& term);
  z3::expr form(const Term& term);
  z3::expr sequence_order(const Term& term);
  void describe_list(const std::vector<int64_t>& list, const z3::expr& value);

  z3::expr apply(const std::string& name, const z3::sort& range,
                 const std::vector<z3::expr>& operands);
  z3::expr named(Op op, const std::vector<z3::expr>& operands);
  z3::expr size(const z3::expr& sequence);
  z3::expr at(const z3::expr& sequence, const z3::expr& index);
  z3::expr within(const z3::expr& sequence, const z3::expr& index);
  z3::expr real_value(const z3::expr& bits);
  z3::expr is_nan(const z3::expr& bits);
  z3::expr exactly(double value);
  z3::expr note_index(const z3::expr& index);
  z3::expr witness(const Term& term);

  z3::context& context_;
  core::Terms terms_;
  z3::sort sequence_sort_;
  z3::expr_vector axioms_;
  std::vector<z3::expr> indices_;
  /// Universally quantified facts. Each gives its instance at one index.
  std::vector<std::function<z3::expr(const z3::expr&)>> universals_;
  std::map<const Term*, z3::expr> known_;
  // These two are used only while translating the body of an `exists`.
  std::optional<z3::expr> position_;
  std::map<const Term*, z3::expr> known_at_position_;
};

} // namespace tacit::spec
