#include "spec/core/terms.h"

#include "base/among.h"
#include "base/text.h"
#include "spec/core/sequence_forms.h"
#include "trace/model/block.h"

#include <cassert>

namespace tacit::spec::core {

using namespace base;
using namespace trace;

size_t Terms::ByParts::operator()(const Term* term) const {
  uint64_t hash =
      mix_hash(term->source == nullptr ? 1 : term->source->hash,
               static_cast<uint64_t>(term->code) << 8U | static_cast<uint64_t>(term->op));
  hash = mix_hash(hash, static_cast<uint64_t>(term->integer) ^
                            static_cast<uint64_t>(real_bits(term->real)));
  for (const Term* operand : term->operands) {
    hash = 31 * hash + (operand == nullptr ? 0 : operand->id + 1);
  }
  return hash;
}

bool Terms::ByParts::operator()(const Term* a, const Term* b) const {
  return a->code == b->code && a->sort == b->sort && a->op == b->op && a->operands == b->operands &&
         a->integer == b->integer && real_bits(a->real) == real_bits(b->real) &&
         are_same(a->source, b->source) &&
         (a->source == nullptr || a->source->spelling == b->source->spelling);
}

const Term& Terms::add(Term term) {
  term.id = terms_.size();
  term.uses_position = term.code == Code::position;
  term.takes_linear_time =
      is_among(term.code, {Code::reduction, Code::contains, Code::form, Code::exists}) ||
      (term.code == Code::identical && term[0].sort == Sort::sequence);
  for (const Term* operand : term.operands) {
    term.uses_position = term.uses_position || (operand != nullptr && operand->uses_position &&
                                                term.code != Code::exists);
    term.takes_linear_time =
        term.takes_linear_time || (operand != nullptr && operand->takes_linear_time);
  }
  const auto [found, is_new] = known_.insert(&terms_.emplace_back(std::move(term)));
  if (!is_new) {
    terms_.pop_back();
  }
  return **found;
}

const Term& Terms::truth(bool value) {
  return add({.integer = value ? 1 : 0});
}

const Term& Terms::integer(Wide value) {
  return add({.sort = Sort::integer, .integer = value});
}

const Term& Terms::real(double value) {
  return add({.sort = Sort::real, .real = value});
}

const Term& Terms::negation(const Term& a) {
  assert(a.sort == Sort::truth && "only a truth can be negated");
  if (a.code == Code::constant) {
    return truth(a.integer == 0);
  }
  return a.code == Code::negation ? a[0] : add({.code = Code::negation, .operands = {&a}});
}

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): every term lives in this table
const Term& Terms::connect(Code code, const Term& a, const Term& b) {
  assert(a.sort == Sort::truth && b.sort == Sort::truth && "a connective joins truths");
  const bool settling = code == Code::either;
  if (a.is_truth(settling) || b.is_truth(!settling) || &a == &b) {
    return a;
  }
  if (b.is_truth(settling) || a.is_truth(!settling)) {
    return b;
  }
  return add({.code = code, .operands = {&a, &b}});
}

const Term& Terms::both(const Term& a, const Term& b) {
  return connect(Code::both, a, b);
}

const Term& Terms::either(const Term& a, const Term& b) {
  return connect(Code::either, a, b);
}

const Term& Terms::choice(const Term& test, const Term& a, const Term& b) {
  if (a.sort != b.sort) {
    return choice(test, to_real(a), to_real(b));
  }
  if (test.code == Code::constant) {
    return test.is_truth(true) ? a : b;
  }
  return add({.code = Code::choice, .sort = a.sort, .operands = {&test, &a, &b}});
}

const Term& Terms::to_real(const Term& a) {
  if (a.sort == Sort::real) {
    return a;
  }
  return a.code == Code::constant
             ? real(static_cast<double>(a.integer))
             : add({.code = Code::to_real, .sort = Sort::real, .operands = {&a}});
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

const Term& Terms::comparison(const Term& a, Op op, const Term& b) {
  assert(is_comparison(op) && "the operator must compare");
  if (a.sort != b.sort) {
    return comparison(to_real(a), op, to_real(b));
  }
  if (a.code == Code::constant && b.code == Code::constant) {
    return truth(a.sort == Sort::real ? compare(op, a.real, b.real)
                                      : compare(op, a.integer, b.integer));
  }
  if (a.sort == Sort::real && op == Op::not_equal) {
    const Term& is_less = comparison(a, Op::less, b);
    return either(is_less, comparison(a, Op::greater, b));
  }
  return add({.code = Code::comparison, .op = op, .operands = {&a, &b}});
}

const Term& Terms::arithmetic(const Term& a, Op op, const Term& b) {
  if (a.sort != b.sort) {
    return arithmetic(to_real(a), op, to_real(b));
  }
  return add({.code = Code::arithmetic, .sort = a.sort, .op = op, .operands = {&a, &b}});
}

const Term& Terms::size_of(const Term& sequence) {
  assert(sequence.sort == Sort::sequence && "only a sequence has a size");
  if (sequence.code == Code::slice) {
    return arithmetic(sequence[2], Op::subtract, sequence[1]);
  }
  return sequence.code == Code::constant
             ? integer(std::ssize(sequence.source->list))
             : add({.code = Code::size, .sort = Sort::integer, .source = sequence.source});
}

const Term& Terms::element(const Term& sequence, const Term& index) {
  assert(sequence.sort == Sort::sequence && "only a sequence has elements");
  return add(
      {.code = Code::element, .sort = element_sort(sequence), .operands = {&sequence, &index}});
}

const Term& Terms::exists(const Term& sequence, const Term& truth) {
  assert(sequence.sort == Sort::sequence && truth.sort == Sort::truth &&
         "a truth ranges over a sequence");
  if (!truth.uses_position) {
    return both(comparison(size_of(sequence), Op::greater, integer(0)), truth);
  }
  return add({.code = Code::exists, .operands = {&sequence, &truth}});
}

} // namespace tacit::spec::core
