// First, runs are chosen until each line of the spec is tested by several, so that chance does not
// explain it. Then the subset's spec is checked on all the runs, and runs are added that refute
// its lines, until there are none.
#include "triage/reduce.h"

#include "checker/diff/spec_diff.h"
#include "spec/expr/printer.h"
#include "triage/subsets.h"

namespace tacit::triage {

using namespace checker;
using namespace inference;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t tests_of_a_line = 10;
constexpr int max_rounds = 8;

/// Greedily, until each line is in `times` of the chosen runs' lists, or in all that have it.
void cover(const std::vector<std::vector<size_t>>& lists, size_t times, std::set<size_t>& chosen) {
  std::map<size_t, size_t> counts;
  while (true) {
    std::pair<size_t, size_t> best{};
    for (size_t run = 0; run < lists.size(); ++run) {
      const auto gain = static_cast<size_t>(
          std::ranges::count_if(lists[run], [&](size_t line) { return counts[line] < times; }));
      best = gain > best.first && !chosen.contains(run) ? std::pair(gain, run) : best;
    }
    if (best.first == 0) {
      return;
    }
    chosen.insert(best.second);
    std::ranges::for_each(lists[best.second], [&](size_t line) { ++counts[line]; });
  }
}

size_t count_recovered(Spec spec, const Spec& again) {
  std::erase_if(spec.invariants, [](const Invariant& line) { return !line.enforced; });
  std::set<std::pair<Place, std::string>> missing;
  for (const Change& change : changes_between(spec, again)) {
    if (change.kind == "lost" || change.kind == "weakened") {
      missing.emplace(change.place, change.before);
    }
  }
  return static_cast<size_t>(std::ranges::count_if(spec.invariants, [&](const Invariant& line) {
    return std::ranges::none_of(simple_claims(line.expr), [&](const Expr& claim) {
      return missing.contains({line.place, print(claim)});
    });
  }));
}

} // namespace

Reduction reduce(const Spec& spec, const Sources& traces) {
  const Report whole = check_strictly(spec, traces);
  std::vector<std::vector<size_t>> lists;
  for (const RunReport& run : whole.runs) {
    std::ranges::copy_if(run.tested, std::back_inserter(lists.emplace_back()),
                         [&](size_t line) { return spec.invariants[line].enforced; });
  }
  std::set<size_t> chosen;
  cover(lists, tests_of_a_line, chosen);

  Reduction result{.all_runs = whole.runs.size(),
                   .enforced = static_cast<size_t>(
                       std::ranges::count_if(spec.invariants, &Invariant::enforced))};
  for (int round = 1; !chosen.empty(); ++round) {
    std::set<Position> positions;
    std::ranges::for_each(chosen,
                          [&](size_t run) { positions.insert(whole.runs[run].run.position); });
    const Spec again = infer_from(
        traces, [&](Position each) { return positions.contains(each); },
        InferSettings().false_alarms);
    const Report report = check_strictly(again, traces);
    result.refuted =
        report.count_lines([](const LineUse& use) { return use.broke && !use.is_skipped; });
    if (result.refuted == 0 || round == max_rounds) {
      result.recovered = count_recovered(spec, again);
      break;
    }
    for (size_t run = 0; run < lists.size(); ++run) {
      lists[run].clear();
      std::ranges::transform(report.runs[run].violations, std::back_inserter(lists[run]),
                             &Violation::line);
    }
    cover(lists, 1, chosen);
  }
  std::ranges::for_each(chosen, [&](size_t run) { result.runs.push_back(whole.runs[run].run); });
  return result;
}

} // namespace tacit::triage
