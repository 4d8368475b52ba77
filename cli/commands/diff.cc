#include "base/error.h"
#include "checker/diff/spec_diff.h"
#include "cli/commands/commands.h"
#include "compare/report/report.h"
#include "spec/file/spec_file.h"

namespace tacit::cli {

using namespace base;
using namespace checker;
using namespace spec;
using namespace trace;

int diff_command(const DiffOptions& options) {
  if (!Sources::names_traces(options.before) && !Sources::names_traces(options.after)) {
    const Spec before = read_spec(options.before);
    const std::vector<checker::Change> changes = changes_between(before, read_spec(options.after));
    write_output(changes.empty()                ? "The specs mean the same.\n"
                 : options.format == "markdown" ? print_changes_as_markdown(changes)
                                                : print_changes(changes));
    return changes.empty() ? 0 : status_different;
  }
  const Spec spec = options.spec.empty() ? Spec() : read_spec(options.spec);
  const Sources before({options.before});
  const Sources after({options.after});
  for (const Sources* each : {&before, &after}) {
    if (!each->unfinished().empty()) {
      throw Error("{}; record again, or remove that file to compare what there is",
                  each->unfinished()[0]);
    }
  }
  const compare::Comparison found =
      compare::compare_traces(before, after, {.unsteady = spec.unsteady, .ignores_programs = true});
  if (found.common_functions == 0) {
    throw Error("the two sets of traces have no function in common");
  }
  const std::string text = compare::print_trace_diff(found);
  write_output(options.format == "markdown" ? fenced(text, "text") : text);
  return found.runs_reaching(compare::Reach::outward) + found.runs_reaching(compare::Reach::inner) >
                 0
             ? status_different
             : 0;
}

} // namespace tacit::cli
