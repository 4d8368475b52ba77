// An operation is defined where its operands are, and where its own guard is true: an index is in
// range, or a divisor is not 0. The logic is Kleene's three-valued one, so one known operand may
// decide the result. For that, a condition is lowered to two truths: where it is known to hold, and
// where it is known to fail.
#include "spec/core/meaning.h"

#include "base/among.h"
#include "spec/core/sequence_forms.h"
#include "spec/expr/syntax.h"

namespace tacit::spec::core {

using namespace base;

namespace {

using Truths = std::vector<const Term*>;

struct Condition : Verdict {
  const Term& defined;
};

class Lowering {
public:
  Lowering(Terms& terms, int widest_left_shift)
      : t_(terms), widest_left_shift_(widest_left_shift) {}

  Verdict line(const Expr& expr) {
    if (expr->op != Op::implies) {
      return condition(expr);
    }
    const Term& premise = condition(expr->operands[0]).holds;
    const Verdict claim = line(expr->operands[1]);
    return {t_.both(premise, claim.holds), t_.both(premise, claim.fails)};
  }

  Partial number(const Expr& expr) {
    const Partial result = scalar(expr);
    if (result.value.sort != Sort::truth) {
      return result;
    }
    const Term& one = t_.integer(1);
    return {result.defined, t_.choice(result.value, one, t_.integer(0))};
  }

private:
  const Term& every(std::span<const Term* const> truths) {
    return join(truths, &Terms::both, true);
  }
  const Term& every(std::initializer_list<const Term*> truths) { return every(std::span(truths)); }
  const Term& some(std::span<const Term* const> truths) {
    return join(truths, &Terms::either, false);
  }

  /// Joins by halves, so that a long list does not make a deep term.
  const Term& join(std::span<const Term* const> truths,
                   const Term& (Terms::*connect)(const Term&, const Term&), bool of_none) {
    if (truths.size() <= 1) {
      return truths.empty() ? t_.truth(of_none) : *truths[0];
    }
    const Term& first = join(truths.first(truths.size() / 2), connect, of_none);
    return (t_.*connect)(first, join(truths.subspan(truths.size() / 2), connect, of_none));
  }

  const Term& against(const Term& a, Op op, Wide constant) {
    return t_.comparison(a, op, t_.integer(constant));
  }

  Condition known(const Term& defined, const Term& truth) {
    return {{t_.both(defined, truth), t_.both(defined, t_.negation(truth))}, defined};
  }

  Condition settled(const Term& holds, const Term& fails) {
    return {{holds, fails}, t_.either(holds, fails)};
  }

  static Condition opposite(const Condition& a) { return {{a.fails, a.holds}, a.defined}; }

  Condition conjunction(const Condition& a, const Condition& b) {
    const Term& holds = t_.both(a.holds, b.holds);
    return settled(holds, t_.either(a.fails, b.fails));
  }

  Condition connective(const Node& node) {
    const Condition a = condition(node.operands[0]);
    const Condition b = condition(node.operands[1]);
    if (node.op == Op::logical_and) {
      return conjunction(a, b);
    }
    return opposite(conjunction(node.op == Op::implies ? a : opposite(a), opposite(b)));
  }

  /// It fails if the sequences differ in size. Otherwise it is tested if it is tested for some
  /// element.
  Condition for_all(const Expr& claim) {
    Truths present;
    Truths alike;
    const Term* first = nullptr;
    for (const Expr& each : ranged_sequences(claim)) {
      const Partial ranged = sequence(each);
      present.push_back(&ranged.defined);
      first = first == nullptr ? &ranged.value : first;
      if (&ranged.value != first) {
        alike.push_back(&t_.comparison(t_.size_of(*first), Op::equal, t_.size_of(ranged.value)));
      }
    }
    is_inside_all_ = true;
    const Condition each = condition(claim);
    is_inside_all_ = false;

    const Term& has_all = every(present);
    const Term& differ = t_.negation(every(alike));
    const Term& is_broken = t_.either(differ, t_.exists(*first, each.fails));
    const Term& is_empty = against(t_.size_of(*first), Op::equal, 0);
    const Term& is_tested = t_.either(t_.either(differ, is_empty), t_.exists(*first, each.defined));
    return {{every({&has_all, &t_.negation(is_broken), &is_tested}), t_.both(has_all, is_broken)},
            t_.both(has_all, is_tested)};
  }

  /// Each value counts wherever it is there. A variable that stays a NaN is unchanged.
  Condition unchanged(const Node& node) {
    Truths tested;
    Truths changed;
    for (const Expr& pair : node.operands) {
      const Expr& now = pair->operands[0];
      const bool by_bits = now->op == Op::variable && now->type == Type::real;
      const Partial same =
          by_bits ? identical(now, pair->operands[1]) : relation(now, Op::equal, pair->operands[1]);
      tested.push_back(&same.defined);
      changed.push_back(&t_.both(same.defined, t_.negation(same.value)));
    }
    const Term& defined = some(tested);
    const Term& fails = some(changed);
    return {{t_.both(defined, t_.negation(fails)), fails}, defined};
  }

  Condition condition(const Expr& expr) {
    if (is_connective(expr->op)) {
      return connective(*expr);
    }
    switch (expr->op) {
    case Op::logical_not:
      return opposite(condition(expr->operands[0]));
    case Op::all:
      return for_all(expr->operands[0]);
    case Op::unchanged:
      return unchanged(*expr);
    case Op::calls: {
      const Term& held = t_.add({.code = Code::calls, .integer = 1, .source = expr});
      return settled(held, t_.add({.code = Code::calls, .source = expr}));
    }
    default:
      const auto [defined, value] = scalar(expr);
      if (value.sort == Sort::real) { // as in C, a NaN is true
        return known(defined, t_.negation(against(value, Op::equal, 0)));
      }
      return known(defined, value.sort == Sort::truth ? value : against(value, Op::not_equal, 0));
    }
  }

  Partial variable(const Expr& expr, Sort sort) {
    return {
        t_.add({.code = Code::has_value, .source = expr}),
        t_.add({.code = Code::value, .sort = sort, .source = expr, .number = number_of(*expr)})};
  }

  Partial sequence(const Expr& expr) {
    if (expr->op == Op::list) {
      return {t_.truth(true), t_.add({.sort = Sort::sequence, .source = expr})};
    }
    if (expr->op == Op::variable) {
      return variable(expr, Sort::sequence);
    }
    const Partial whole = sequence(expr->operands[0]);
    const Partial from = number(expr->operands[1]);
    const Partial to = number(expr->operands[2]);
    return {every({&whole.defined, &from.defined, &to.defined,
                   &against(from.value, Op::greater_equal, 0),
                   &t_.comparison(from.value, Op::less_equal, to.value),
                   &t_.comparison(to.value, Op::less_equal, t_.size_of(whole.value))}),
            t_.add({.code = Code::slice,
                    .sort = Sort::sequence,
                    .operands = {&whole.value, &from.value, &to.value},
                    .number = whole.value.number})};
  }

  const Term& position() { return t_.add({.code = Code::position, .sort = Sort::integer}); }

  /// As in C, a text reads as 0 just past its end.
  Partial element(const Expr& of, const Partial& index) {
    const Partial whole = sequence(of);
    return {every({&index.defined, &whole.defined, &against(index.value, Op::greater_equal, 0),
                   &t_.comparison(index.value, of->is_text ? Op::less_equal : Op::less,
                                  t_.size_of(whole.value))}),
            t_.element(whole.value, index.value)};
  }

  /// A variable's size may be known where its elements are not.
  Partial size(const Expr& of) {
    const Partial whole = sequence(of);
    return {of->op == Op::variable ? t_.add({.code = Code::has_size, .source = of}) : whole.defined,
            t_.size_of(whole.value)};
  }

  Partial form(Op op, const Expr& left, const Expr& right) {
    const Partial a = sequence(left);
    if (right == nullptr) {
      return {a.defined, t_.add({.code = Code::form, .op = op, .operands = {&a.value}})};
    }
    const Partial b = sequence(right);
    return {t_.both(a.defined, b.defined),
            t_.add({.code = Code::form, .op = op, .operands = {&a.value, &b.value}})};
  }

  Partial reduction(Op op, const Expr& of) {
    const auto [defined, whole] = sequence(of);
    return {op == Op::sum ? defined : t_.both(defined, against(t_.size_of(whole), Op::greater, 0)),
            t_.add({.code = Code::reduction,
                    .sort = element_sort(whole),
                    .op = op,
                    .operands = {&whole}})};
  }

  /// Inside all(), two sequences are compared element by element, unless one is a list.
  [[nodiscard]] bool are_whole(const Expr& left, const Expr& right) const {
    return left->is_sequence && right->is_sequence &&
           (!is_inside_all_ || left->op == Op::list || right->op == Op::list);
  }

  Partial relation(const Expr& left, Op op, const Expr& right) {
    if (are_whole(left, right)) {
      return form(op, left, right);
    }
    const Partial a = number(left);
    const Partial b = number(right);
    return {t_.both(a.defined, b.defined), t_.comparison(a.value, op, b.value)};
  }

  Partial identical(const Expr& left, const Expr& right) {
    const Partial a = are_whole(left, right) ? sequence(left) : number(left);
    const Partial b = are_whole(left, right) ? sequence(right) : number(right);
    return {t_.both(a.defined, b.defined),
            t_.add({.code = Code::identical, .operands = {&a.value, &b.value}})};
  }

  Partial membership(const Expr& wanted, const Expr& within) {
    if (within->op != Op::set) {
      const Partial value = number(wanted);
      const Partial whole = sequence(within);
      const Term& needle =
          element_sort(whole.value) == Sort::real ? t_.to_real(value.value) : value.value;
      return {t_.both(value.defined, whole.defined),
              t_.add({.code = Code::contains, .operands = {&whole.value, &needle}})};
    }
    Truths defined;
    Truths equal;
    for (const Expr& each : within->operands) {
      const Partial same = relation(wanted, Op::equal, each);
      defined.push_back(&same.defined);
      equal.push_back(&same.value);
    }
    return {every(defined), some(equal)};
  }

  const Term& negated(const Term& a) {
    return a.sort == Sort::real ? t_.arithmetic(t_.real(-1), Op::multiply, a)
                                : t_.arithmetic(t_.integer(0), Op::subtract, a);
  }

  /// Subtracting -0.0 from 0 gives 0.0, as abs should.
  const Term& magnitude(const Term& a) {
    const Term& is_low = against(a, Op::less_equal, 0);
    return t_.choice(is_low, t_.arithmetic(t_.integer(0), Op::subtract, a), a);
  }

  /// A NaN wins, from either side.
  const Term& extreme(const Term& a, Op op, const Term& b) {
    const Term& is_beyond = t_.comparison(b, op == Op::min ? Op::less : Op::greater, a);
    const Term& is_nan =
        b.sort == Sort::real ? t_.negation(t_.comparison(b, Op::equal, b)) : t_.truth(false);
    return t_.choice(t_.either(is_beyond, is_nan), b, a);
  }

  const Term& is_finite(const Term& a) {
    return t_.add({.code = Code::is_finite, .operands = {&t_.to_real(a)}});
  }

  const Term& unary(Op op, const Term& a) {
    switch (op) {
    case Op::negate:
      return negated(a);
    case Op::bit_not:
      return t_.arithmetic(t_.integer(-1), Op::subtract, a);
    case Op::abs:
      return magnitude(a);
    case Op::finite:
      return is_finite(a);
    default: // a power of two
      const Term& others =
          t_.arithmetic(a, Op::bit_and, t_.arithmetic(a, Op::subtract, t_.integer(1)));
      const Term& is_positive = against(a, Op::greater, 0);
      return t_.both(is_positive, against(others, Op::equal, 0));
    }
  }

  Partial approx(const Node& node) {
    const Partial a = number(node.operands[0]);
    const Partial b = number(node.operands[1]);
    const Partial tolerance = node.operands.size() > 2
                                  ? number(node.operands[2])
                                  : Partial{t_.truth(true), t_.real(default_tolerance)};
    const Term& x = t_.to_real(a.value);
    const Term& y = t_.to_real(b.value);
    const Term& larger = extreme(t_.real(1), Op::max, magnitude(x));
    const Term& scale = extreme(larger, Op::max, magnitude(y));
    const Term& error = magnitude(t_.arithmetic(x, Op::subtract, y));
    const Term& is_small =
        t_.comparison(error, Op::less_equal, t_.arithmetic(tolerance.value, Op::multiply, scale));
    const Term& is_close = t_.both(is_finite(scale), is_small);
    return {every({&a.defined, &b.defined, &tolerance.defined}),
            t_.either(t_.comparison(x, Op::equal, y), is_close)};
  }

  /// Where the operation has a result.
  const Term& guard(const Node& node, const Term& right) {
    if (is_shift(node.op)) {
      return every({&against(right, Op::greater_equal, 0),
                    &against(right, Op::less_equal,
                             node.op == Op::shift_left ? widest_left_shift_ : widest_shift)});
    }
    const bool divides = is_among(node.op, {Op::divide, Op::remainder}) && node.type != Type::real;
    return divides ? against(right, Op::not_equal, 0) : t_.truth(true);
  }

  Partial operation(const Node& node) {
    const std::vector<Expr>& operands = node.operands;
    if (is_comparison(node.op)) {
      return relation(operands[0], node.op, operands[1]);
    }
    if (expects_sequence(node, 0)) {
      return is_among(node.op, {Op::sum, Op::min, Op::max})
                 ? reduction(node.op, operands[0])
                 : form(node.op, operands[0], operands.size() > 1 ? operands[1] : nullptr);
    }
    const Partial a = number(operands[0]);
    if (operands.size() == 1) {
      return {a.defined, unary(node.op, a.value)};
    }
    const Partial b = number(operands[1]);
    return {every({&a.defined, &b.defined, &guard(node, b.value)}),
            is_among(node.op, {Op::min, Op::max}) ? extreme(a.value, node.op, b.value)
                                                  : t_.arithmetic(a.value, node.op, b.value)};
  }

  /// A number or a truth.
  Partial scalar(const Expr& expr) {
    if (expr->is_sequence) { // all() has already made sure that the element exists
      const Term& whole = sequence(expr).value;
      return {t_.truth(true), t_.element(whole, position())};
    }
    const Sort sort = expr->type == Type::real ? Sort::real : Sort::integer;
    switch (expr->op) {
    case Op::integer:
    case Op::real:
      return {t_.truth(true),
              t_.add({.sort = sort, .integer = expr->integer, .real = expr->real, .source = expr})};
    case Op::variable:
      return variable(expr, sort);
    case Op::position:
      return {t_.truth(true), position()};
    case Op::at: {
      const Partial site = scalar(expr->operands[1]);
      return {site.defined, against(site.value, Op::equal, expr->integer)};
    }
    case Op::element:
      return element(expr->operands[0], number(expr->operands[1]));
    case Op::size:
      return size(expr->operands[0]);
    case Op::member:
      return membership(expr->operands[0], expr->operands[1]);
    case Op::approx:
      return approx(*expr);
    case Op::logical_not:
    case Op::logical_and:
    case Op::logical_or:
    case Op::implies:
    case Op::all:
    case Op::unchanged:
    case Op::calls: {
      const Condition truth = condition(expr);
      return {truth.defined, truth.holds};
    }
    default:
      return operation(*expr);
    }
  }

  Terms& t_;
  int widest_left_shift_;
  bool is_inside_all_ = false;
};

} // namespace

Partial value_of(const Expr& scalar, Terms& terms) {
  return Lowering(terms, widest_shift).number(scalar);
}

Verdict verdict_of(const Expr& line, Terms& terms, int widest_left_shift) {
  return Lowering(terms, widest_left_shift).line(line);
}

} // namespace tacit::spec::core
