// A sequence is a value of an uninterpreted sort, with functions for its size and its elements. A
// claim about all elements is instantiated at each index that the query mentions, and its negation
// gets a witness index. Whatever is not linear is an uninterpreted function. All of this only loses
// proofs, and keeps each query in a theory that Z3 decides quickly.
#include "spec/logic/prover.h"

#include "spec/expr/syntax.h"
#include "spec/logic/sequence_forms.h"

#include <fmt/core.h>
#include <z3++.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace tacit::spec {

using namespace trace;

namespace {

constexpr unsigned work_limit = 400'000;
constexpr size_t max_premises = 96;
constexpr size_t max_indices = 24;

class Query {
public:
  explicit Query(z3::context& context)
      : context_(context), sequence_sort_(context.uninterpreted_sort("sequence")),
        axioms_(context) {}

  z3::expr condition(const Expr& expr) { return truth(translate(*expr)); }

  /// Call it after the last `condition`.
  z3::expr axioms() {
    const std::vector<z3::expr> indices = indices_;
    for (size_t i = 0; i < universals_.size() && i < max_premises; ++i) {
      const std::function<z3::expr(const z3::expr&)> instance = universals_[i];
      for (const z3::expr& index : indices) {
        axioms_.push_back(instance(index));
      }
    }
    return z3::mk_and(axioms_);
  }

private:
  static z3::expr truth(const z3::expr& value) { return value.is_bool() ? value : value != 0; }
  z3::expr number(const z3::expr& value) {
    return value.is_bool() ? z3::ite(value, context_.int_val(1), context_.int_val(0)) : value;
  }

  z3::expr apply(const std::string& name, const z3::sort& range,
                 const std::vector<z3::expr>& operands) {
    z3::sort_vector domain(context_);
    z3::expr_vector arguments(context_);
    for (const z3::expr& operand : operands) {
      domain.push_back(operand.get_sort());
      arguments.push_back(operand);
    }
    return context_.function(name.c_str(), domain, range)(arguments);
  }

  z3::sort sort_of(Type type) {
    return type == Type::real ? context_.real_sort() : context_.int_sort();
  }
  z3::expr size(const z3::expr& sequence) { return apply("size", context_.int_sort(), {sequence}); }
  z3::expr at(const z3::expr& sequence, const z3::expr& index, Type type) {
    return apply("at", sort_of(type), {sequence, index});
  }
  z3::expr within(const z3::expr& sequence, const z3::expr& index) {
    return index >= 0 && index < size(sequence);
  }

  z3::expr note_index(const z3::expr& index) {
    const auto same = [&](const z3::expr& each) { return z3::eq(each, index); };
    if (indices_.size() < max_indices && std::ranges::none_of(indices_, same)) {
      indices_.push_back(index);
    }
    return index;
  }

  z3::expr witness(const Node& node) {
    return note_index(context_.int_const(fmt::format("k{}", node.hash).c_str()));
  }

  /// Whether the node's axioms are yet to be added.
  bool is_new(const Node& node) {
    return position_.has_value() || described_.insert(node.hash).second;
  }

  z3::expr sequence(const Node& node) {
    const std::string name =
        node.op == Op::variable ? fmt::format("v{}", node.column) : fmt::format("s{}", node.hash);
    z3::expr value = context_.constant(name.c_str(), sequence_sort_);
    if (node.op == Op::slice) {
      value = apply(
          "slice", sequence_sort_,
          {sequence(*node.operands[0]), scalar(*node.operands[1]), scalar(*node.operands[2])});
    }
    if (described_.insert(node.hash).second) {
      axioms_.push_back(node.op == Op::list ? size(value) == static_cast<int>(node.list.size())
                                            : size(value) >= 0);
      if (node.op == Op::list) {
        describe_list(node, value);
      }
    }
    return value;
  }

  void describe_list(const Node& node, const z3::expr& value) {
    for (const Op property : {Op::sorted, Op::descending, Op::distinct}) {
      axioms_.push_back(named(property, {value}) ==
                        context_.bool_val(has_form(property, {node.list})));
    }
    for (const int64_t element : std::set(node.list.begin(), node.list.end())) {
      axioms_.push_back(named(Op::member, {context_.int_val(element), value}));
    }
    universals_.emplace_back([this, &node, value](const z3::expr& index) {
      z3::expr_vector runs(context_);
      for (size_t begin = 0, end = 0; begin < node.list.size(); begin = end) {
        while (end < node.list.size() && node.list[end] == node.list[begin]) {
          ++end;
        }
        runs.push_back(index >= static_cast<int>(begin) && index < static_cast<int>(end) &&
                       at(value, index, Type::integer) == context_.int_val(node.list[begin]));
      }
      return z3::implies(within(value, index), z3::mk_or(runs));
    });
  }

  z3::expr named(Op op, const std::vector<z3::expr>& operands) {
    return apply(fmt::format("p{}", static_cast<int>(op)), context_.bool_sort(), operands);
  }

  z3::expr scalar(const Node& node) { return number(translate(node)); }

  z3::expr real_literal(double value) {
    if (!std::isfinite(value)) {
      return context_.real_const(value < 0 ? "-inf" : "inf");
    }
    constexpr int exact_digits = 1074;
    std::string digits = fmt::format("{:.{}f}", value, exact_digits);
    digits.erase(std::max(digits.find_last_not_of('0'), digits.find('.') + 1) + 1);
    return context_.real_val(digits.c_str());
  }

  z3::expr translate(const Node& node) {
    if (node.is_sequence) {
      return position_ ? at(sequence(node), *position_, node.type) : sequence(node);
    }
    switch (node.op) {
    case Op::integer:
      return context_.int_val(to_string(node.integer).c_str());
    case Op::real:
      return real_literal(node.real);
    case Op::variable:
      return context_.constant(fmt::format("v{}", node.column).c_str(), sort_of(node.type));
    case Op::position:
      return position_.value_or(context_.int_val(0));
    case Op::calls:
      return context_.bool_const(fmt::format("calls{}", node.hash).c_str());
    case Op::at:
      return scalar(*node.operands[1]) == static_cast<int>(node.integer);
    case Op::element:
      return at(sequence(*node.operands[0]), note_index(scalar(*node.operands[1])), node.type);
    case Op::size:
      return size(sequence(*node.operands[0]));
    case Op::all:
      return for_all(node);
    case Op::member:
      return membership(node);
    case Op::unchanged:
      return truth(translate(*keep(conjunction(node.operands))));
    default:
      return expects_sequence(node, 0) && !is_comparison(node.op) ? sequence_form(node)
                                                                  : operation(node);
    }
  }

  const Expr& keep(Expr expr) { return *kept_.insert(std::move(expr)).first; }

  z3::expr for_all(const Node& node) {
    z3::expr holds = context_.bool_const(fmt::format("all{}", node.hash).c_str());
    if (!is_new(node)) {
      return holds;
    }
    std::vector<z3::expr> ranged;
    for (const Node* each : ranged_sequences(*node.operands[0])) {
      ranged.push_back(sequence(*each));
    }
    z3::expr alike = context_.bool_val(true);
    for (const z3::expr& each : ranged) {
      alike = alike && size(each) == size(ranged[0]);
    }
    const auto holds_at = [this, &node, first = ranged[0]](const z3::expr& index) {
      position_ = index;
      const z3::expr inner = truth(translate(*node.operands[0]));
      position_.reset();
      return z3::implies(within(first, index), inner);
    };
    axioms_.push_back(holds == (alike && holds_at(witness(node))));
    universals_.emplace_back(
        [=](const z3::expr& index) { return z3::implies(holds, holds_at(index)); });
    return holds;
  }

  z3::expr membership(const Node& node) {
    const Node& wanted = *node.operands[0];
    if (node.operands[1]->op == Op::set) {
      z3::expr any = context_.bool_val(false);
      for (const Expr& each : node.operands[1]->operands) {
        any = any || operation(*keep(make(Op::equal, {node.operands[0], each})));
      }
      return any;
    }
    const z3::expr value = scalar(wanted);
    const z3::expr from = sequence(*node.operands[1]);
    z3::expr holds = named(Op::member, {value, from});
    if (wanted.type == node.operands[1]->type && !position_ && is_new(node)) {
      const auto is_at = [=, this, type = wanted.type](const z3::expr& index) {
        return within(from, index) && at(from, index, type) == value;
      };
      axioms_.push_back(z3::implies(holds, is_at(witness(node))));
      universals_.emplace_back(
          [=](const z3::expr& index) { return z3::implies(is_at(index), holds); });
    }
    return holds;
  }

  z3::expr extreme(const Node& node, const z3::expr& from) {
    z3::expr value = apply(node.op == Op::min ? "min" : "max", sort_of(node.type), {from});
    if (described_.insert(node.hash).second) {
      const z3::expr where = witness(node);
      axioms_.push_back(
          z3::implies(size(from) > 0, within(from, where) && at(from, where, node.type) == value));
      universals_.emplace_back([=, this, &node](const z3::expr& index) {
        const z3::expr element = at(from, index, node.type);
        return z3::implies(within(from, index),
                           node.op == Op::min ? value <= element : value >= element);
      });
    }
    return value;
  }

  z3::expr sequence_form(const Node& node) {
    const z3::expr a = sequence(*node.operands[0]);
    if (node.op == Op::min || node.op == Op::max) {
      return extreme(node, a);
    }
    if (node.op == Op::sum) {
      return apply("sum", sort_of(node.type), {a});
    }
    if (node.operands.size() == 1) {
      return named(node.op, {a}) || (node.op != Op::printable && size(a) <= 1);
    }
    const z3::expr b = sequence(*node.operands[1]);
    if (node.op == Op::reversed) {
      const auto first = [&](const z3::expr& of) {
        return at(of, note_index(context_.int_val(0)), node.operands[0]->type);
      };
      return size(a) == size(b) &&
             z3::ite(size(a) <= 1, size(a) == 0 || first(a) == first(b), named(node.op, {a, b}));
    }
    const z3::expr holds = named(node.op, {a, b}) || a == b;
    return node.op == Op::permutation ? holds && size(a) == size(b)
           : node.op == Op::subset    ? holds
                                      : holds && size(a) <= size(b);
  }

  z3::expr compare_sequences(const Node& node) {
    const z3::expr a = sequence(*node.operands[0]);
    const z3::expr b = sequence(*node.operands[1]);
    if (!position_ && is_new(node) && node.operands[0]->type == node.operands[1]->type) {
      const z3::expr where = witness(node);
      const Type type = node.operands[0]->type;
      axioms_.push_back(a == b || size(a) != size(b) ||
                        (within(a, where) && at(a, where, type) != at(b, where, type)));
    }
    if (node.op == Op::equal || node.op == Op::not_equal) {
      return node.op == Op::equal ? a == b : a != b;
    }
    const bool rising = node.op == Op::less || node.op == Op::less_equal;
    const z3::expr before = a != b && named(Op::less, {rising ? a : b, rising ? b : a});
    return node.op == Op::less || node.op == Op::greater ? before : before || a == b;
  }

  /// C's division rounds toward zero, and Z3's does not.
  static z3::expr quotient(const z3::expr& a, const z3::expr& b) {
    return z3::ite(a >= 0, a / b, -((-a) / b));
  }

  z3::expr arithmetic(const Node& node, const z3::expr& a, const z3::expr& b) {
    const Node& right = *node.operands[1];
    const bool by_constant =
        right.op == Op::integer && right.integer > 0 && node.type == Type::integer;
    if (node.op == Op::add || node.op == Op::subtract) {
      return node.op == Op::add ? a + b : a - b;
    }
    if (node.op == Op::min || node.op == Op::max) {
      return z3::ite(node.op == Op::min ? a < b : a > b, a, b);
    }
    if (node.op == Op::multiply && (a.is_numeral() || b.is_numeral())) {
      return a * b;
    }
    if (by_constant && (node.op == Op::divide || node.op == Op::remainder)) {
      return node.op == Op::divide ? quotient(a, b) : a - b * quotient(a, b);
    }
    const std::string name = fmt::format("f{}", static_cast<int>(node.op));
    z3::expr result = apply(name, a.get_sort(), {a, b});
    if (node.op == Op::remainder) {
      axioms_.push_back(z3::implies(a == 0 || b == 1 || b == -1 || a == b || a == -b, result == 0));
    } else if (node.op == Op::multiply) {
      axioms_.push_back(result == apply(name, a.get_sort(), {b, a}));
    }
    return result;
  }

  z3::expr unary(const Node& node) {
    if (node.op == Op::logical_not) {
      return !truth(translate(*node.operands[0]));
    }
    const z3::expr a = scalar(*node.operands[0]);
    switch (node.op) {
    case Op::negate:
      return -a;
    case Op::bit_not:
      return -1 - a;
    case Op::abs:
      return z3::ite(a < 0, -a, a);
    case Op::power_of_two:
      return a == 1 || a == 2 || a == 4 || a == 8 || a == 16 || (a >= 32 && named(node.op, {a}));
    default:
      return named(node.op, {a});
    }
  }

  z3::expr operation(const Node& node) {
    if (node.operands.size() == 1) {
      return unary(node);
    }
    const Node& left = *node.operands[0];
    const Node& right = *node.operands[1];
    if (node.op >= Op::logical_and && node.op <= Op::implies) {
      const z3::expr a = truth(translate(left));
      const z3::expr b = truth(translate(right));
      return node.op == Op::logical_and  ? a && b
             : node.op == Op::logical_or ? a || b
                                         : z3::implies(a, b);
    }
    if (left.is_sequence && right.is_sequence &&
        (!position_ || left.op == Op::list || right.op == Op::list)) {
      return compare_sequences(node);
    }
    z3::expr a = scalar(left);
    z3::expr b = scalar(right);
    if (a.is_real() != b.is_real()) {
      (a.is_real() ? b : a) = z3::to_real(a.is_real() ? b : a).simplify();
    }
    switch (node.op) {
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
    case Op::not_equal:
      return a != b;
    case Op::approx:
      return a == b || named(node.op, {a, b,
                                       node.operands.size() > 2 ? scalar(*node.operands[2])
                                                                : context_.int_val(0)});
    default:
      return arithmetic(node, a, b);
    }
  }

  z3::context& context_;
  z3::sort sequence_sort_;
  z3::expr_vector axioms_;
  std::vector<z3::expr> indices_;
  std::vector<std::function<z3::expr(const z3::expr&)>> universals_;
  std::optional<z3::expr> position_; ///< while inside all()
  std::set<uint64_t> described_;
  std::set<Expr> kept_;
};

/// Premises about the goal's own variables come first, then those that bring in others.
std::vector<size_t> near_the_goal(std::span<const Expr> premises, const Expr& goal) {
  std::vector<std::vector<size_t>> columns(premises.size());
  std::ranges::transform(premises, columns.begin(), columns_of);
  const std::vector<size_t> own = columns_of(goal);
  std::set<size_t> known(own.begin(), own.end());
  std::vector<size_t> chosen;
  constexpr int rounds = 5;
  for (int round = 0; round < rounds; ++round) {
    const std::set<size_t> before = known;
    for (size_t i = 0; i < premises.size() && chosen.size() < max_premises; ++i) {
      const auto shared =
          std::ranges::count_if(columns[i], [&](size_t column) { return before.contains(column); });
      if (shared > 0 && (round % 2 == 1 || shared == std::ssize(columns[i]))) {
        chosen.push_back(i);
        known.insert(columns[i].begin(), columns[i].end());
        columns[i].clear();
      }
    }
  }
  return chosen;
}

} // namespace

struct Prover::State {
  z3::context context;
  z3::solver solver{context, z3::solver::simple()};

  bool proves(std::span<const Expr> premises, std::span<const size_t> chosen, const Expr& goal,
              bool may_contradict) {
    Query query(context);
    const z3::expr wanted = query.condition(goal);
    solver.push();
    for (const size_t index : chosen) {
      solver.add(query.condition(premises[index]));
    }
    solver.add(query.axioms());
    solver.push();
    solver.add(!wanted);
    bool proved = solver.check() == z3::unsat;
    solver.pop();
    proved = proved && (!may_contradict || solver.check() == z3::sat);
    solver.pop();
    return proved;
  }
};

Prover::Prover() : state_(std::make_unique<State>()) {
  z3::params parameters(state_->context);
  parameters.set("rlimit", work_limit);
  parameters.set("arith.solver", 2U); // the simplex solver starts several times faster
  state_->solver.set(parameters);
}

Prover::~Prover() = default;

bool Prover::implies(std::span<const Expr> premises, const Expr& goal) {
  return state_->proves(premises, near_the_goal(premises, goal), goal, true);
}

bool Prover::follows_from_facts(std::span<const Expr> premises, const Expr& goal) {
  // Most proofs need only the nearest premises, and a query costs about as much as it has premises.
  constexpr size_t nearest = 12;
  const std::vector<size_t> chosen = near_the_goal(premises, goal);
  return (chosen.size() > 2 * nearest &&
          state_->proves(premises, std::span(chosen).first(nearest), goal, false)) ||
         state_->proves(premises, chosen, goal, false);
}

bool Prover::implies_from_all(std::span<const Expr> premises, const Expr& goal) {
  std::vector<size_t> all(premises.size());
  std::iota(all.begin(), all.end(), 0);
  return state_->proves(premises, all, goal, true);
}

std::optional<std::vector<size_t>> Prover::explain(std::span<const Expr> premises,
                                                   const Expr& goal) {
  std::vector<size_t> needed = near_the_goal(premises, goal);
  if (!state_->proves(premises, needed, goal, true)) {
    return std::nullopt;
  }
  for (size_t i = needed.size(); i-- > 0;) {
    std::vector<size_t> fewer = needed;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    if (state_->proves(premises, fewer, goal, false)) {
      needed = fewer;
    }
  }
  return needed;
}

std::vector<Expr> type_facts(const Point& point, const Expr& expr) {
  std::vector<Expr> facts;
  for (const size_t column : columns_of(expr)) {
    const Variable& variable = point.variables[column];
    const Expr value = variable_at(point, column);
    if (variable.name == site_variable) {
      facts.push_back(make(Op::greater_equal, {value, integer(0)}));
      facts.push_back(make(Op::less, {value, integer(std::max<Wide>(1, std::ssize(point.sites)))}));
    } else if (value->type == Type::integer && !value->is_sequence) {
      const auto [least, greatest] = range_of(variable);
      facts.push_back(make(Op::logical_and, {make(Op::greater_equal, {value, integer(least)}),
                                             make(Op::less_equal, {value, integer(greatest)})}));
    }
    if (variable.fixed_size >= 0) {
      facts.push_back(make(Op::equal, {make(Op::size, {value}), integer(variable.fixed_size)}));
    }
    if (const std::optional<size_t> length = point.find(variable.length, variable.original)) {
      const Expr other = variable_at(point, *length);
      facts.push_back(make(Op::equal, {make(Op::size, {value}),
                                       other->is_sequence ? make(Op::size, {other}) : other}));
    }
    const std::optional<size_t> before = point.find(variable.name, true);
    if (variable.read_only && !variable.original && before && *before != column) {
      facts.push_back(make(Op::equal, {value, variable_at(point, *before)}));
    }
  }
  return facts;
}

} // namespace tacit::spec
