#include "checker/checker.h"
#include "checker/outcome.h"
#include "cli/commands.h"
#include "cli/progress.h"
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
  Report report = checker.report();
  report.outcome =
      outcome_of(report, collected, {options.tolerate_expected, options.min_exercised});
  const TextStyle style{options.verbose,
                        isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr};
  write_output(options.format == "json"    ? print_report_as_json(report)
               : options.format == "sarif" ? print_report_as_sarif(report)
               : options.format == "junit" ? print_report_as_junit(report)
                                           : print_report(report, style));
  if (report.outcome.status == Outcome::unchecked) {
    throw Error("{}", report.outcome.reason);
  }
  if (report.outcome.status == Outcome::violated &&
      report.runs_with("pass") == report.runs.size()) {
    note(report.outcome.reason);
  }
  return report.outcome.status;
}

} // namespace tacit
