// prover-agrees SPEC TRACES: tells the prover all that is known of each sample of an exit, and
// fails if it then proves a line that the sample breaks. It prints how many lines it did prove.
#include "spec/expr/binder.h"
#include "spec/expr/printer.h"
#include "spec/file/spec_file.h"
#include "spec/logic/evaluator.h"
#include "spec/logic/prover.h"
#include "trace/model/in_order.h"
#include "trace/sources.h"

#include <algorithm>
#include <cmath>

namespace {

using namespace tacit::spec;
using namespace tacit::trace;

constexpr size_t lines_between_goals = 7;
constexpr size_t max_other_lines = 4;

/// `x == 3`, or null where no line can say it.
Expr value_in(const Block& sample, const Point& point, size_t column) {
  const Expr variable = variable_at(point, column);
  if (variable->is_sequence) {
    const bool is_plain = variable->type == Type::integer && !variable->is_unsigned;
    return is_plain ? make(Op::equal, {variable, list(sample.columns[column].sequence(0), false)})
                    : nullptr;
  }
  const Values values = evaluate(variable, sample);
  const auto number = std::bit_cast<double>(values.values[0]);
  if (variable->type == Type::real && std::isnan(number)) {
    return negation(make(Op::equal, {variable, variable}));
  }
  return make(Op::equal,
              {variable, variable->type == Type::real ? real(number) : integer(values.at(0))});
}

std::vector<Expr> facts_about(const Expr& goal, std::span<const Expr> lines, const Block& sample,
                              const Point& point) {
  const std::vector<size_t> own = columns_of(goal);
  std::vector<Expr> facts = type_facts(point, goal);
  for (const size_t column : own) {
    if (const Expr value = value_in(sample, point, column)) {
      facts.push_back(value);
    }
  }
  const auto is_unbroken = [&](const Expr& line) {
    return line != goal && std::ranges::includes(own, columns_of(line)) &&
           evaluate_condition(line, sample)[0] != Truth::violated;
  };
  size_t others = 0;
  std::ranges::copy_if(lines, std::back_inserter(facts), [&](const Expr& line) {
    return is_unbroken(line) && ++others <= max_other_lines;
  });
  return facts;
}

struct Tally {
  size_t asked = 0;
  size_t proved = 0;
  size_t wrong = 0;
};

void try_sample(const Spec& spec, const Point& point, const Block& sample, Prover& prover,
                Tally& tally) {
  std::vector<Expr> lines;
  for (const Invariant& line : spec.invariants) {
    const Expr bound = line.place.kind == PointKind::exit ? try_bind(line.expr, point) : nullptr;
    if (bound != nullptr && std::ranges::all_of(columns_of(bound), [&](size_t column) {
          return sample.columns[column].presence[0] == Presence::present;
        })) {
      lines.insert(lines.end(), {bound, make(Op::logical_not, {bound})});
    }
  }
  for (const Expr& goal : lines) {
    if (tally.asked++ % lines_between_goals != 0 ||
        !prover.follows_from_facts(facts_about(goal, lines, sample, point), goal)) {
      continue;
    }
    ++tally.proved;
    if (evaluate_condition(goal, sample)[0] == Truth::violated) {
      ++tally.wrong;
      fmt::print(stderr, "proved, but a sample breaks it: {}\n", print(goal));
    }
  }
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    return 2;
  }
  const Spec spec = read_spec(argv[1]);
  const Sources sources({argv[2]});
  Prover prover;
  Tally tally;
  const auto visit = [&](const Sample& sample) {
    const auto row = static_cast<uint32_t>(sample.row);
    if (sample.point->kind == PointKind::exit &&
        function_name(sample.point->owner) == spec.invariants.back().place.owner) {
      try_sample(spec, *sample.point, select_rows(sample.block, {&row, 1}), prover, tally);
    }
  };
  for (size_t i = 0; i < sources.size(); ++i) {
    sources.read(i, [&] { return in_order(visit); });
  }
  fmt::print("{}\n", tally.proved);
  return tally.wrong == 0 ? 0 : 1;
}
