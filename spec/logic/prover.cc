#include "spec/logic/prover.h"

#include "spec/logic/query.h"

#include <z3++.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace tacit::spec {

using namespace trace;

namespace {

constexpr unsigned work_limit = 400'000;
constexpr size_t max_premises = 96;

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
    const z3::expr is_broken = query.fails(goal);
    solver.push();
    for (const size_t index : chosen) {
      solver.add(!query.fails(premises[index]));
    }
    solver.add(query.axioms());
    solver.push();
    solver.add(is_broken);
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
    if (column == point.site_column()) {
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
    const std::optional<size_t> before = point.find(variable.path, true);
    if (variable.read_only && !variable.original && before && *before != column) {
      facts.push_back(make(Op::unchanged, {make(Op::equal, {value, variable_at(point, *before)})}));
    }
  }
  return facts;
}

} // namespace tacit::spec
