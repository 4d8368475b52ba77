// First, runs are chosen until each line of the spec is tested by several, so that chance does not
// explain it. Then the subset's spec is checked on all the runs, and runs are added that refute
// its lines, until there are none. Lines that it still lacks get more runs, for as long as that
// helps.
#include "triage/reduce.h"

#include "checker/diff/spec_diff.h"
#include "spec/expr/printer.h"

namespace tacit::triage {

using namespace checker;
using namespace inference;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t tests_of_a_line = 10;
constexpr int max_rounds = 8;

using LinesOfRuns = std::map<Position, std::vector<size_t>>;

/// Greedily, until each line is in `times` more of the chosen runs, or in all that have it.
void cover(const LinesOfRuns& lists, size_t times, std::set<Position>& chosen) {
  std::vector<size_t> counts;
  for (const auto& [run, lines] : lists) {
    counts.resize(std::max(counts.size(), lines.empty() ? 0 : std::ranges::max(lines) + 1));
  }
  while (true) {
    std::pair<ptrdiff_t, Position> best{};
    for (const auto& [run, lines] : lists) {
      const auto gain =
          std::ranges::count_if(lines, [&](size_t line) { return counts[line] < times; });
      best = gain > best.first && !chosen.contains(run) ? std::pair(gain, run) : best;
    }
    if (best.first == 0) {
      return;
    }
    chosen.insert(best.second);
    std::ranges::for_each(lists.at(best.second), [&](size_t line) { ++counts[line]; });
  }
}

/// Of the enforced lines, those that do not follow from the other spec.
std::set<size_t> lines_missing(const Spec& spec, const Spec& again) {
  Spec enforced = spec;
  std::erase_if(enforced.invariants, [](const Invariant& line) { return !line.enforced; });
  std::set<std::pair<Place, std::string>> claims;
  for (const Change& change : changes_between(enforced, again)) {
    if (change.kind == "lost" || change.kind == "weakened") {
      claims.emplace(change.place, change.before);
    }
  }
  std::set<size_t> missing;
  for (size_t i = 0; i < spec.invariants.size(); ++i) {
    if (const Invariant& line = spec.invariants[i];
        line.enforced && std::ranges::any_of(simple_claims(line.expr), [&](const Expr& claim) {
          return claims.contains({line.place, print(claim)});
        })) {
      missing.insert(i);
    }
  }
  return missing;
}

LinesOfRuns tests_of(const Report& report, const std::set<size_t>& lines) {
  LinesOfRuns tested;
  for (const RunReport& run : report.runs) {
    std::ranges::copy_if(run.tested, std::back_inserter(tested[run.run.position]),
                         [&](size_t line) { return lines.contains(line); });
  }
  return tested;
}

LinesOfRuns violations_in(const Report& report) {
  LinesOfRuns broken;
  for (const RunReport& run : report.runs) {
    for (const Violation& violation : run.violations) {
      broken[run.run.position].push_back(violation.line);
    }
  }
  return broken;
}

std::vector<Run> runs_among(const Report& report, const std::set<Position>& positions) {
  std::vector<Run> runs;
  for (const RunReport& run : report.runs) {
    if (positions.contains(run.run.position)) {
      runs.push_back(run.run);
    }
  }
  return runs;
}

} // namespace

Reduction reduce(const Spec& spec, const Suite& suite) {
  const Report whole = suite.check(spec);
  std::set<size_t> enforced;
  for (size_t i = 0; i < spec.invariants.size(); ++i) {
    if (spec.invariants[i].enforced) {
      enforced.insert(i);
    }
  }
  std::set<Position> chosen;
  cover(tests_of(whole, enforced), tests_of_a_line, chosen);
  for (size_t i = 0;
       i < suite.fewest_runs && !whole.runs.empty() && chosen.size() < suite.fewest_runs; ++i) {
    chosen.insert(whole.runs[i * whole.runs.size() / suite.fewest_runs].run.position);
  }

  Reduction best{.all_runs = whole.runs.size(), .enforced = enforced.size(), .refuted = SIZE_MAX};
  for (int round = 1; !chosen.empty(); ++round) {
    const Spec again = suite.infer(chosen);
    const Report report = suite.check(again);
    const std::set<size_t> missing = lines_missing(spec, again);
    const size_t refuted =
        report.count_lines([](const LineUse& use) { return use.broke && !use.is_skipped; });
    const bool is_better = std::pair(refuted, missing.size()) <
                           std::pair(best.refuted, best.enforced - best.recovered);
    if (is_better) {
      best = {runs_among(whole, chosen), best.all_runs, best.enforced,
              best.enforced - missing.size(), refuted};
    }
    if ((refuted == 0 && (missing.empty() || !is_better)) || round == max_rounds ||
        suite.is_late()) {
      break;
    }
    if (refuted > 0) {
      cover(violations_in(report), 1, chosen);
    } else {
      cover(tests_of(whole, missing), 2 * tests_of_a_line, chosen);
    }
  }
  return best;
}

Reduction reduce(const Spec& spec, const Sources& traces) {
  const auto infer = [&](const std::set<Position>& chosen) {
    return infer_from(
        traces, [&](Position each) { return chosen.contains(each); }, InferSettings().false_alarms);
  };
  return reduce(spec, Suite{infer, [&](const Spec& each) { return check_strictly(each, traces); }});
}

} // namespace tacit::triage
