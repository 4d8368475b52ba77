#include "spec/core/linear_form.h"

#include "base/among.h"

namespace tacit::spec::core {

namespace {

bool is_word(const Term& term) {
  return term.code == Code::constant && term.integer == static_cast<int64_t>(term.integer);
}

bool add_multiple(const Term& term, Wide factor, LinearForm& form) {
  if (factor > LinearForm::max_factor || factor < -LinearForm::max_factor) {
    return false;
  }
  if (is_word(term)) {
    form.constant += factor * term.integer;
    return true;
  }
  if (base::is_among(term.code, {Code::value, Code::size})) {
    form.terms.emplace_back(&term, factor);
    return form.terms.size() <= LinearForm::max_terms;
  }
  if (term.code != Code::arithmetic) {
    return false;
  }
  if (term.op == Op::multiply) {
    const size_t number = is_word(term[0]) ? 0 : 1;
    return is_word(term[number]) &&
           add_multiple(term[1 - number], factor * term[number].integer, form);
  }
  return base::is_among(term.op, {Op::add, Op::subtract}) && add_multiple(term[0], factor, form) &&
         add_multiple(term[1], term.op == Op::add ? factor : -factor, form);
}

} // namespace

std::optional<LinearForm> difference_of(const Term& comparison) {
  LinearForm form;
  const bool is_linear = comparison[0].sort == Sort::integer &&
                         add_multiple(comparison[0], 1, form) &&
                         add_multiple(comparison[1], -1, form);
  return is_linear ? std::optional(std::move(form)) : std::nullopt;
}

} // namespace tacit::spec::core
