#include "spec/file/ranking.h"

#include "base/among.h"
#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

/// A line that pins down a function's result is broken by most of the faults that matter to it.
double worth_of_claim(const Expr& claim) {
  constexpr double of_a_premise = 0.7;
  if (claim->op == Op::implies) {
    return of_a_premise * worth_of_claim(claim->operands[1]);
  }
  if (claim->op == Op::logical_and) {
    const auto [low, high] =
        std::minmax({worth_of_claim(claim->operands[0]), worth_of_claim(claim->operands[1])});
    return high + low / 4;
  }
  size_t variables = 0;
  for_each_variable(claim, [&](const Node& /*variable*/) { ++variables; });
  const double strength = is_among(claim->op, {Op::modifies, Op::unchanged, Op::not_equal}) ? 0.25
                          : claim->op == Op::equal                                          ? 1
                                                                                            : 0.6;
  return strength * (variables > 1 ? 1 : 0.5) *
         (has_op(claim, Op::add) || has_op(claim, Op::subtract) ? 1.25 : 1);
}

double likely_worth(const Invariant& line) {
  const double of_place = line.place.kind == PointKind::entry ? 0.4 : 1;
  return worth_of_claim(line.expr) * of_place * std::log(static_cast<double>(line.runs) + 4);
}

/// Types, then the contracts of functions, then the details, and last what is not enforced.
int tier_of(const Invariant& line) {
  return !line.enforced ? 0 : line.is_detail ? 1 : line.place.kind == PointKind::object ? 3 : 2;
}

using Catches = std::vector<std::vector<const Fault*>>;

Catches catches_of(const Spec& spec) {
  std::map<std::string, std::vector<const Fault*>> by_id;
  for (const Fault& fault : spec.faults) {
    for (const std::string& id : fault.lines) {
      by_id[id].push_back(&fault);
    }
  }
  Catches catches(spec.invariants.size());
  std::ranges::transform(spec.invariants, catches.begin(),
                         [&](const Invariant& line) { return by_id[line.id()]; });
  return catches;
}

} // namespace

std::string RankedLine::describe() const {
  return example == nullptr
             ? ""
             : fmt::format("catches {}{}; for one, in {}", count_of(caught, "mutant"),
                           missed == 0 ? "" : fmt::format(", of which the tests miss {}", missed),
                           printable(example->change));
}

std::vector<RankedLine> rank_lines(const Spec& spec) {
  const Catches catches = catches_of(spec);
  std::vector<double> worths(spec.invariants.size());
  std::ranges::transform(spec.invariants, worths.begin(), likely_worth);
  std::vector<RankedLine> ranked;
  ranked.reserve(catches.size());
  for (size_t i = 0; i < catches.size(); ++i) {
    ranked.push_back({i, catches[i].size(),
                      static_cast<size_t>(std::ranges::count_if(catches[i], &Fault::is_missed)),
                      catches[i].empty() ? nullptr : catches[i][0]});
  }
  const auto sort_by_worth = [&] {
    std::ranges::stable_sort(ranked, std::greater(), [&](const RankedLine& each) {
      return std::tuple(each.caught > 0, tier_of(spec.invariants[each.line]), worths[each.line]);
    });
  };
  sort_by_worth();
  std::map<std::string, double> earlier;
  for (const RankedLine& each : ranked) {
    worths[each.line] /= ++earlier[spec.invariants[each.line].place.owner];
  }
  sort_by_worth();

  std::set<const Fault*> covered;
  const auto gain_of = [&](const RankedLine& each) {
    constexpr size_t weight_of_missed = 4;
    size_t gain = 0;
    for (const Fault* fault : catches[each.line]) {
      gain += covered.contains(fault) ? 0 : fault->is_missed ? weight_of_missed : 1;
    }
    // A line that is only observed stops nothing until it is accepted.
    return std::pair(gain > 0 && spec.invariants[each.line].enforced, gain);
  };
  const auto end = std::ranges::find(ranked, 0, &RankedLine::caught);
  for (auto next = ranked.begin(); next != end && covered.size() < spec.faults.size(); ++next) {
    const auto best = std::ranges::max_element(next, end, {}, gain_of);
    std::rotate(next, best, best + 1);
    next->example = std::ranges::max(catches[next->line], {}, [&](const Fault* fault) {
      return std::pair(!covered.contains(fault), fault->is_missed);
    });
    covered.insert(catches[next->line].begin(), catches[next->line].end());
  }
  return ranked;
}

void drop_stale_faults(Spec& spec) {
  std::set<std::string> ids;
  for (const Invariant& line :
       spec.faults.empty() ? std::span<const Invariant>() : spec.invariants) {
    ids.insert(line.id());
  }
  for (Fault& fault : spec.faults) {
    std::erase_if(fault.lines, [&](const std::string& id) { return !ids.contains(id); });
  }
  std::erase_if(spec.faults, [](const Fault& fault) { return fault.lines.empty(); });
}

} // namespace tacit::spec
