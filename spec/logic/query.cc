// A sequence is a value of an uninterpreted sort, with functions for its size and its elements. An
// `exists` that is true gets a witness index, and one that is false is instantiated at each index
// that the query mentions. A real is its bits, with functions for its value and for being a NaN.
// Arithmetic that rounds or is not linear is an uninterpreted function. All of this only loses
// proofs, and keeps each query in a theory that Z3 decides quickly.
#include "spec/logic/query.h"

#include "base/among.h"
#include "spec/core/meaning.h"
#include "spec/core/sequence_forms.h"
#include "trace/model/block.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace tacit::spec {

using namespace base;
using namespace trace;
using core::Code;
using core::Sort;

namespace {

constexpr size_t max_universals = 96;
constexpr size_t max_indices = 24;

z3::expr ordered(const z3::expr& a, Op op, const z3::expr& b) {
  switch (op) {
  case Op::less:
    return a < b;
  case Op::less_equal:
    return a <= b;
  case Op::greater:
    return a > b;
  case Op::greater_equal:
    return a >= b;
  case Op::equal:
    return a == b;
  default:
    return a != b;
  }
}

/// C's division rounds toward zero, and Z3's does not.
z3::expr quotient(const z3::expr& a, const z3::expr& b) {
  return z3::ite(a >= 0, a / b, -((-a) / b));
}

} // namespace

Query::Query(z3::context& context)
    : context_(context), sequence_sort_(context.uninterpreted_sort("sequence")), axioms_(context) {}

z3::expr Query::fails(const Expr& line) {
  return translate(core::verdict_of(line, terms_).fails);
}

z3::expr Query::axioms() {
  const std::vector<z3::expr> indices = indices_;
  for (size_t i = 0; i < universals_.size() && i < max_universals; ++i) {
    const std::function<z3::expr(const z3::expr&)> instance = universals_[i];
    for (const z3::expr& index : indices) {
      axioms_.push_back(instance(index));
    }
  }
  return z3::mk_and(axioms_);
}

z3::expr Query::apply(const std::string& name, const z3::sort& range,
                      const std::vector<z3::expr>& operands) {
  z3::sort_vector domain(context_);
  z3::expr_vector arguments(context_);
  for (const z3::expr& operand : operands) {
    domain.push_back(operand.get_sort());
    arguments.push_back(operand);
  }
  return context_.function(name.c_str(), domain, range)(arguments);
}

z3::expr Query::named(Op op, const std::vector<z3::expr>& operands) {
  return apply(fmt::format("p{}", static_cast<int>(op)), context_.bool_sort(), operands);
}

z3::expr Query::size(const z3::expr& sequence) {
  return apply("size", context_.int_sort(), {sequence});
}

z3::expr Query::at(const z3::expr& sequence, const z3::expr& index) {
  return apply("at", context_.int_sort(), {sequence, index});
}

z3::expr Query::within(const z3::expr& sequence, const z3::expr& index) {
  return index >= 0 && index < size(sequence);
}

z3::expr Query::real_value(const z3::expr& bits) {
  return apply("value", context_.real_sort(), {bits});
}

z3::expr Query::is_nan(const z3::expr& bits) {
  return apply("nan", context_.bool_sort(), {bits});
}

/// Infinity is a number beyond every other double.
z3::expr Query::exactly(double value) {
  if (std::isinf(value)) {
    return (value < 0 ? -2 : 2) * exactly(std::numeric_limits<double>::max());
  }
  constexpr int exact_digits = 1074;
  std::string digits = fmt::format("{:.{}f}", value, exact_digits);
  digits.erase(std::max(digits.find_last_not_of('0'), digits.find('.') + 1) + 1);
  return context_.real_val(digits.c_str());
}

z3::expr Query::note_index(const z3::expr& index) {
  const auto same = [&](const z3::expr& each) { return z3::eq(each, index); };
  if (indices_.size() < max_indices && std::ranges::none_of(indices_, same)) {
    indices_.push_back(index);
  }
  return index;
}

/// A Skolem index for the term. Inside `exists`, it depends on the position.
z3::expr Query::witness(const Term& term) {
  const std::string name = fmt::format("k{}", term.id);
  return note_index(term.uses_position ? apply(name, context_.int_sort(), {*position_})
                                       : context_.int_const(name.c_str()));
}

z3::expr Query::translate(const Term& term) {
  std::map<const Term*, z3::expr>& known = term.uses_position ? known_at_position_ : known_;
  if (const auto found = known.find(&term); found != known.end()) {
    return found->second;
  }
  if (term.sort == Sort::sequence) {
    return known.emplace(&term, sequence(term)).first->second;
  }
  return known.emplace(&term, term.sort == Sort::truth ? truth(term) : number(term)).first->second;
}

z3::expr Query::truth(const Term& term) {
  switch (term.code) {
  case Code::constant:
    return context_.bool_val(term.is_truth(true));
  case Code::negation:
    return !translate(term[0]);
  case Code::both:
  case Code::either: {
    const z3::expr a = translate(term[0]);
    const z3::expr b = translate(term[1]);
    if (term.code == Code::either) {
      return a || b;
    }
    return a.is_true() ? b : a && b;
  }
  case Code::comparison:
    return comparison(term);
  case Code::identical: {
    const z3::expr a = translate(term[0]);
    return a == translate(term[1]);
  }
  case Code::is_finite: {
    const z3::expr bits = translate(term[0]);
    return !is_nan(bits) && real_value(bits) > exactly(-HUGE_VAL) &&
           real_value(bits) < exactly(HUGE_VAL);
  }
  case Code::contains:
    return contains(term);
  case Code::form:
    return is_comparison(term.op) ? sequence_order(term) : form(term);
  case Code::exists:
    return exists(term);
  case Code::calls:
    return context_.bool_const(fmt::format("calls{}", term.id).c_str());
  default: // the sample has each variable
    return context_.bool_val(true);
  }
}

z3::expr Query::number(const Term& term) {
  switch (term.code) {
  case Code::constant:
    return term.sort == Sort::real ? real_constant(term.real)
                                   : context_.int_val(to_string(term.integer).c_str());
  case Code::value:
    return context_.int_const(fmt::format("v{}", term.source->column).c_str());
  case Code::size:
    return size(translate(terms_.add({.code = Code::value,
                                      .sort = Sort::sequence,
                                      .source = term.source,
                                      .number = number_of(*term.source)})));
  case Code::position:
    return *position_;
  case Code::choice: {
    const z3::expr test = translate(term[0]);
    const z3::expr a = translate(term[1]);
    return z3::ite(test, a, translate(term[2]));
  }
  case Code::to_real:
    return to_real(term);
  case Code::element: {
    const z3::expr from = translate(term[0]);
    return at(from, note_index(translate(term[1])));
  }
  case Code::reduction:
    return reduction(term);
  default:
    return arithmetic(term);
  }
}

z3::expr Query::sequence(const Term& term) {
  if (term.code == Code::slice) {
    const z3::expr whole = translate(term[0]);
    const z3::expr from = translate(term[1]);
    const z3::expr to = translate(term[2]);
    z3::expr part = apply("slice", sequence_sort_, {whole, from, to});
    axioms_.push_back(size(part) == z3::ite(from >= 0 && from <= to && to <= size(whole), to - from,
                                            context_.int_val(0)));
    return part;
  }
  const bool is_list = term.code == Code::constant;
  const std::string name = is_list ? fmt::format("[{}]", fmt::join(term.source->list, ","))
                                   : fmt::format("v{}", term.source->column);
  z3::expr value = context_.constant(name.c_str(), sequence_sort_);
  axioms_.push_back(is_list ? size(value) == static_cast<int>(term.source->list.size())
                            : size(value) >= 0);
  if (is_list) {
    describe_list(term.source->list, value);
  }
  return value;
}

void Query::describe_list(const std::vector<int64_t>& list, const z3::expr& value) {
  for (const Op property : {Op::sorted, Op::descending, Op::distinct}) {
    axioms_.push_back(named(property, {value}) == context_.bool_val(has_form(property, {list})));
  }
  for (const int64_t element : std::set(list.begin(), list.end())) {
    axioms_.push_back(named(Op::member, {context_.int_val(element), value}));
  }
  universals_.emplace_back([this, &list, value](const z3::expr& index) {
    z3::expr_vector runs(context_);
    for (size_t begin = 0, end = 0; begin < list.size(); begin = end) {
      while (end < list.size() && list[end] == list[begin]) {
        ++end;
      }
      runs.push_back(index >= static_cast<int>(begin) && index < static_cast<int>(end) &&
                     at(value, index) == context_.int_val(list[begin]));
    }
    return z3::implies(within(value, index), z3::mk_or(runs));
  });
}

z3::expr Query::real_constant(double value) {
  z3::expr bits = context_.int_val(real_bits(value));
  axioms_.push_back(std::isnan(value) ? is_nan(bits)
                                      : !is_nan(bits) && real_value(bits) == exactly(value));
  return bits;
}

z3::expr Query::to_real(const Term& term) {
  const z3::expr exact_up_to = context_.int_val(int64_t{1} << std::numeric_limits<double>::digits);
  const z3::expr integer = translate(term[0]);
  z3::expr bits = apply("real", context_.int_sort(), {integer});
  axioms_.push_back(!is_nan(bits) && z3::implies(integer >= -exact_up_to && integer <= exact_up_to,
                                                 real_value(bits) == z3::to_real(integer)));
  return bits;
}

z3::expr Query::comparison(const Term& term) {
  const z3::expr a = translate(term[0]);
  const z3::expr b = translate(term[1]);
  if (term[0].sort == Sort::integer) {
    return ordered(a, term.op, b);
  }
  return !is_nan(a) && !is_nan(b) && ordered(real_value(a), term.op, real_value(b));
}

z3::expr Query::arithmetic(const Term& term) {
  const z3::expr a = translate(term[0]);
  const z3::expr b = translate(term[1]);
  const std::string name =
      fmt::format("{}{}", term.sort == Sort::real ? 'r' : 'f', static_cast<int>(term.op));
  if (term.sort == Sort::real) {
    return apply(name, context_.int_sort(), {a, b});
  }
  if (is_among(term.op, {Op::add, Op::subtract})) {
    return term.op == Op::add ? a + b : a - b;
  }
  if (term.op == Op::multiply && (a.is_numeral() || b.is_numeral())) {
    return a * b;
  }
  if (is_among(term.op, {Op::divide, Op::remainder}) && term[1].code == Code::constant &&
      term[1].integer > 0) {
    return term.op == Op::divide ? quotient(a, b) : a - b * quotient(a, b);
  }
  z3::expr result = apply(name, context_.int_sort(), {a, b});
  if (term.op == Op::remainder) {
    axioms_.push_back(z3::implies(a == 0 || b == 1 || b == -1 || a == b || a == -b, result == 0));
  } else if (term.op == Op::multiply) {
    axioms_.push_back(result == apply(name, context_.int_sort(), {b, a}));
  } else if (term.op == Op::bit_and && term[1].op == Op::subtract) {
    const z3::expr is_small_power = a == 1 || a == 2 || a == 4 || a == 8 || a == 16;
    axioms_.push_back(z3::implies(b == a - 1 && a > 0 && a < 32, (result == 0) == is_small_power));
  }
  return result;
}

z3::expr Query::exists(const Term& term) {
  const auto is_true_at = [this, &term, ranged = translate(term[0])](const z3::expr& index) {
    position_ = index;
    known_at_position_.clear();
    return within(ranged, index) && translate(term[1]);
  };
  z3::expr found = is_true_at(witness(term));
  universals_.emplace_back(
      [=](const z3::expr& index) { return z3::implies(is_true_at(index), found); });
  return found;
}

z3::expr Query::contains(const Term& term) {
  const z3::expr value = translate(term[1]);
  const z3::expr from = translate(term[0]);
  if (term[1].sort == Sort::real) {
    return apply(fmt::format("in{}", static_cast<int>(term[0].number)), context_.bool_sort(),
                 {value, from});
  }
  z3::expr holds = named(Op::member, {value, from});
  if (!term.uses_position) {
    const auto is_at = [=, this](const z3::expr& index) {
      return within(from, index) && at(from, index) == value;
    };
    axioms_.push_back(z3::implies(holds, is_at(witness(term))));
    universals_.emplace_back(
        [=](const z3::expr& index) { return z3::implies(is_at(index), holds); });
  }
  return holds;
}

z3::expr Query::reduction(const Term& term) {
  const z3::expr from = translate(term[0]);
  const bool is_real = term.sort == Sort::real;
  z3::expr value = apply(fmt::format("{}{}", is_real ? 'x' : 'y', static_cast<int>(term.op)),
                         context_.int_sort(), {from});
  if (term.op == Op::sum || term.uses_position) {
    return value;
  }
  const z3::expr where = witness(term);
  axioms_.push_back(z3::implies(size(from) > 0, within(from, where) && at(from, where) == value));
  const Op order = term.op == Op::min ? Op::less_equal : Op::greater_equal;
  universals_.emplace_back([=, this](const z3::expr& index) {
    const z3::expr each = at(from, index);
    return z3::implies(within(from, index),
                       is_real
                           ? is_nan(value) || (!is_nan(each) &&
                                               ordered(real_value(value), order, real_value(each)))
                           : ordered(value, order, each));
  });
  return value;
}

z3::expr Query::form(const Term& term) {
  const z3::expr a = translate(term[0]);
  const Term& right = term.operands[1] == nullptr ? term[0] : term[1];
  const z3::expr b = translate(right);
  if (element_sort(term[0]) == Sort::real || element_sort(right) == Sort::real) {
    // With a NaN no form holds, and reals that are equal need not have the same bits.
    z3::expr holds =
        apply(fmt::format("q{}.{}.{}", static_cast<int>(term.op), static_cast<int>(term[0].number),
                          static_cast<int>(right.number)),
              context_.bool_sort(), {a, b});
    const bool keeps_size = is_among(term.op, {Op::equal, Op::reversed, Op::permutation});
    return keeps_size ? holds && size(a) == size(b) : holds;
  }
  if (term.operands[1] == nullptr) {
    return named(term.op, {a}) || (term.op != Op::printable && size(a) <= 1);
  }
  if (term.op == Op::reversed) {
    const z3::expr first = note_index(context_.int_val(0));
    return size(a) == size(b) && z3::ite(size(a) <= 1, size(a) == 0 || at(a, first) == at(b, first),
                                         named(term.op, {a, b}));
  }
  z3::expr holds = named(term.op, {a, b}) || a == b;
  if (term.op == Op::subset) {
    return holds || named(Op::permutation, {a, b}) || named(Op::permutation, {b, a}) ||
           named(Op::prefix, {a, b}) || named(Op::subsequence, {a, b});
  }
  return holds && (term.op == Op::permutation ? size(a) == size(b) : size(a) <= size(b));
}

z3::expr Query::sequence_order(const Term& term) {
  if (element_sort(term[0]) == Sort::real || element_sort(term[1]) == Sort::real) {
    return form(term);
  }
  const z3::expr a = translate(term[0]);
  const z3::expr b = translate(term[1]);
  if (!term.uses_position) {
    const z3::expr where = witness(term);
    axioms_.push_back(a == b || size(a) != size(b) ||
                      (within(a, where) && at(a, where) != at(b, where)));
  }
  if (is_among(term.op, {Op::equal, Op::not_equal})) {
    return ordered(a, term.op, b);
  }
  const bool rises = is_among(term.op, {Op::less, Op::less_equal});
  const z3::expr is_before = a != b && named(Op::less, {rises ? a : b, rises ? b : a});
  return is_among(term.op, {Op::less, Op::greater}) ? is_before : is_before || a == b;
}

} // namespace tacit::spec
