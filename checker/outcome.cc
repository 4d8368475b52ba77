#include "checker/outcome.h"

#include "base/binomial.h"
#include "base/text.h"
#include "spec/file/laws.h"

#include <fmt/format.h>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// The figure for false alarms does not cover the lines that people vouch for.
bool is_expected(const Report& report) {
  constexpr double significance = 0.05;
  const std::optional<FalseAlarms>& rate = report.spec->false_alarms;
  const bool breaks_a_promise = std::ranges::any_of(report.runs, [&](const RunReport& run) {
    return std::ranges::any_of(run.violations, [&](const Violation& each) {
      const Invariant& line = report.spec->invariants[each.line];
      return line.written || line.accepted;
    });
  });
  return rate && !breaks_a_promise &&
         chance_of_at_least(report.runs_with(Verdict::violation), report.runs.size(), rate->upper) >
             significance;
}

std::string_view why_vacuous(const Report& report) {
  if (report.due() > 0) {
    return "no run exercised any line that it enforces";
  }
  if (count_laws(*report.spec) > 0) {
    return "the spec enforces only laws, which 'tacit fuzz --api --spec' tests";
  }
  return report.lines.empty() || report.strict
             ? "the spec enforces nothing"
             : "the spec enforces nothing; --strict would enforce what it only observed";
}

} // namespace

Outcome outcome_of(const Report& report, const Collected& collected, PassTerms terms) {
  const size_t violating = report.runs_with(Verdict::violation);
  if (report.runs_with(Verdict::crash) > 0) {
    return {Outcome::violated, count_of(report.runs_with(Verdict::crash), "run") + " crashed"};
  }
  if (const Run whole{.ending = abi::Ending::signalled, .code = collected.status.signal};
      whole.crashed()) {
    return {Outcome::violated, "the command died of " + signal_name(whole.code)};
  }
  if (violating > 0 && (!terms.tolerate_expected || report.strict || !is_expected(report))) {
    return {Outcome::violated, count_of(violating, "run") + " violated the spec"};
  }
  if (!collected.problem.empty()) {
    return {Outcome::unchecked, "not all that the command did was checked"};
  }
  const bool is_whole =
      !terms.lacks_runs && std::ranges::all_of(report.runs, [](const RunReport& each) {
        return each.run.incomplete.empty();
      });
  if (!is_whole && !terms.allow_incomplete) {
    return {Outcome::unchecked, "what was recorded holds, but the recording is incomplete; record "
                                "again with 'tacit run --fresh', or pass --allow-incomplete"};
  }
  if (report.exercised() == 0) {
    return {Outcome::unchecked,
            fmt::format("{}: nothing was checked: {}", report.spec->path, why_vacuous(report))};
  }
  if (static_cast<double>(report.exercised()) <
      terms.min_exercised * static_cast<double>(report.due())) {
    return {Outcome::unchecked,
            fmt::format("{}: only {} of {} were exercised, and --min-exercised asks for {:g}%",
                        report.spec->path, report.exercised(),
                        count_of(report.due(), "enforced invariant"), 100 * terms.min_exercised)};
  }
  if (!collected.status.succeeded()) {
    return {Outcome::command_failed,
            "the invariants held, but the command " + collected.status.describe()};
  }
  if (violating > 0) {
    return {Outcome::held,
            "false alarms would explain that many violations, so they are tolerated"};
  }
  const auto any_run = [&](auto test) {
    return std::ranges::any_of(report.runs, test, &RunReport::run);
  };
  return {Outcome::held,
          fmt::format("no run {} or broke {}{}",
                      any_run(&Run::died_as_expected) ? "failed the command" : "crashed",
                      report.strict ? "a line, enforced or observed" : "an enforced line",
                      is_whole && !any_run(&Run::was_killed) && report.losses.empty() &&
                              std::ranges::none_of(report.untested, &Untested::is_loss)
                          ? ""
                          : ", as far as it was recorded")};
}

} // namespace tacit::checker
