// Every operation of the core language is total, so a verdict is a function of the term's leaves.
// A comparison of two sums is taken as one leaf, which has three values however many its operands
// have. Any other use of a variable depends on its whole value.
#include "checker/distinctions.h"

#include "spec/core/linear_form.h"
#include "spec/core/meaning.h"

#include <algorithm>

namespace tacit::checker {

namespace {

using spec::core::Code;
using spec::core::Sort;
using spec::core::Term;
using trace::Distinctions;

/// Addresses have a quicker way to tell whether they are equal.
std::optional<Distinctions::Sum> sum_for(const Term& term) {
  const auto form = term.code == Code::comparison ? spec::core::difference_of(term) : std::nullopt;
  const auto is_address = [](const auto& each) {
    return each.first->code == Code::value && each.first->source->type == spec::Type::address;
  };
  if (!form || std::ranges::any_of(form->terms, is_address)) {
    return std::nullopt;
  }
  Distinctions::Sum sum{.constant = form->constant};
  for (const auto& [variable, factor] : form->terms) {
    sum.factors[variable->source->column] += static_cast<int32_t>(factor);
  }
  return sum;
}

void add_leaves(const Term& term, std::vector<bool>& is_seen, Distinctions& distinctions) {
  if (is_seen[term.id]) {
    return;
  }
  is_seen[term.id] = true;
  if (std::optional<Distinctions::Sum> sum = sum_for(term)) {
    distinctions.signs.insert(std::move(*sum));
  } else if (term.code == Code::value || term.code == Code::size) {
    (term.sort == Sort::sequence ? distinctions.elements : distinctions.values)
        .insert(term.source->column);
  } else {
    for (const Term* operand : term.operands) {
      if (operand != nullptr) {
        add_leaves(*operand, is_seen, distinctions);
      }
    }
  }
}

} // namespace

void add_distinctions(const spec::Expr& line, Distinctions& distinctions) {
  spec::core::Terms terms;
  const spec::core::Verdict verdict = spec::core::verdict_of(line, terms);
  std::vector<bool> is_seen(terms.size());
  add_leaves(verdict.holds, is_seen, distinctions);
  add_leaves(verdict.fails, is_seen, distinctions);
}

} // namespace tacit::checker
