#include "checker/checker.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "spec/binomial.h"
#include "spec/spec_file.h"
#include "trace/error.h"
#include "trace/files.h"
#include "trace/sources.h"
#include "trace/text.h"

#include <unistd.h>

namespace tacit {
namespace {

/// A report that a program reads must be alone on standard output.
Collected record_aside(const Words& command, const MakeSink& make_sink) {
  const Descriptor output(dup(STDOUT_FILENO));
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Collected collected = record(command, make_sink);
  dup2(output.get(), STDOUT_FILENO);
  return collected;
}

bool is_expected(const Report& report) {
  constexpr double significance = 0.05;
  const std::optional<FalseAlarms>& rate = report.spec->false_alarms;
  const bool breaks_written = std::ranges::any_of(report.runs, [&](const RunReport& run) {
    return std::ranges::any_of(run.violations, [&](const Violation& each) {
      return report.spec->invariants[each.line].written;
    });
  });
  return rate && !breaks_written &&
         chance_of_at_least(report.runs_with("violation"), report.runs.size(), rate->upper) >
             significance;
}

int status_of(const Report& report, const Collected& collected, const CheckOptions& options) {
  const Run whole{.ending = wire::Ending::signalled, .code = collected.status.signal};
  if (whole.crashed() && report.runs_with("crash") == 0) {
    note("the command died of " + signal_name(whole.code));
  }
  if (whole.crashed() || report.runs_with("crash") > 0) {
    return status_different;
  }
  if (report.runs_with("violation") > 0) {
    if (!options.tolerate_expected || options.strict || !is_expected(report)) {
      return status_different;
    }
    note("note: false alarms would explain that many violations, so they are tolerated");
  }
  if (!collected.problem.empty()) {
    throw Error("not all that the command did was checked");
  }
  if (report.exercised() == 0) {
    throw Error("{}: nothing was checked: {}", options.spec,
                report.due() == 0 ? "the spec enforces nothing"
                                  : "no run exercised any line that it enforces");
  }
  if (static_cast<double>(report.exercised()) <
      options.min_exercised * static_cast<double>(report.due())) {
    throw Error("{}: only {} of {} were exercised, and --min-exercised asks for {:g}%",
                options.spec, report.exercised(), count_of(report.due(), "enforced invariant"),
                100 * options.min_exercised);
  }
  return collected.status.succeeded() ? 0 : status_command_failed;
}

} // namespace

int check_command(const CheckOptions& options, const Words& command) {
  if (!command.empty() && !options.traces.empty()) {
    throw Error("check takes traces or a command, not both");
  }
  const Spec spec = read_spec(options.spec);
  Checker checker(spec, options.strict);
  Collected collected;
  if (command.empty()) {
    read_with_progress(Sources(traces_or_default(options.traces)), checker.consumer());
  } else {
    const MakeSink make_sink = decode_to(checker.consumer());
    collected =
        options.format == "text" ? record(command, make_sink) : record_aside(command, make_sink);
  }
  const Report report = checker.report();
  const TextStyle style{options.verbose,
                        isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr};
  write_output(options.format == "json"    ? print_report_as_json(report)
               : options.format == "sarif" ? print_report_as_sarif(report)
               : options.format == "junit" ? print_report_as_junit(report)
                                           : print_report(report, style));
  return status_of(report, collected, options);
}

} // namespace tacit
