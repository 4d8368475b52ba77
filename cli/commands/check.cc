#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "checker/checker.h"
#include "checker/outcome.h"
#include "cli/commands/commands.h"
#include "cli/commands/workload.h"
#include "spec/file/spec_file.h"
#include "trace/sources.h"

#include <unistd.h>

namespace tacit::cli {

using namespace base;
using namespace checker;
using namespace spec;
using namespace trace;

int check_command(const CheckOptions& options, const Words& command) {
  if (!command.empty() && !options.traces.empty()) {
    throw Error("check takes traces or a command, not both");
  }
  Spec spec = read_spec(options.spec);
  if (options.accepted) {
    std::erase_if(spec.invariants, [](const Invariant& line) {
      return !line.enforced || (!line.accepted && !line.written);
    });
    spec.false_alarms.reset();
  }
  Checker checker(spec, options.strict);
  Collected collected;
  PassTerms terms{options.tolerate_expected, options.min_exercised, options.allow_incomplete};
  if (command.empty()) {
    const Sources sources(traces_or_default(options.traces));
    terms.lacks_runs = !sources.unfinished().empty();
    read_with_progress(sources, checker.consumer());
  } else {
    CollectOptions collecting{.choose = std::bind_front(&Checker::choose, &checker),
                              .checkout = checkout_root()};
    // A report for a program to read is alone on standard output.
    collecting.placement.output = options.format == "text" ? STDOUT_FILENO : STDERR_FILENO;
    // Whether a violation is tolerated is known only after the last run.
    if (!options.tolerate_expected) {
      collecting.verdict_on = std::bind_front(&Checker::verdict_on, &checker);
    }
    Workload workload;
    collected = record(command, workload.counting(checker.consumer()), collecting);
    workload.finish();
    stop_if_interrupted(collected, "the check was not finished");
  }
  checker::Report report = checker.report();
  for (RunReport& each : report.runs) {
    each.run.starter_succeeded |= options.allow_crashes && collected.status.succeeded();
  }
  report.outcome = outcome_of(report, collected, terms);
  const TextStyle style{options.verbose,
                        isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr};
  write_output(options.format == "json"    ? print_report_as_json(report)
               : options.format == "sarif" ? print_report_as_sarif(report)
               : options.format == "junit" ? print_report_as_junit(report)
                                           : print_report(report, style));
  if (report.outcome.status == Outcome::unchecked) {
    throw Error("{}", report.outcome.reason);
  }
  if (report.outcome.status != Outcome::held &&
      report.runs_with(Verdict::pass) == report.runs.size()) {
    note(report.outcome.reason);
  }
  return report.outcome.status;
}

} // namespace tacit::cli
