#include "base/error.h"
#include "checker/diff/spec_diff.h"
#include "checker/diff/trace_diff.h"
#include "cli/commands/commands.h"
#include "spec/file/spec_file.h"

namespace tacit::cli {

using namespace base;
using namespace checker;
using namespace spec;
using namespace trace;

int diff_command(const DiffOptions& options) {
  if (!Sources::names_traces(options.before) && !Sources::names_traces(options.after)) {
    const Spec before = read_spec(options.before);
    const std::vector<Change> changes = changes_between(before, read_spec(options.after));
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
  const TraceDiff diff = diff_traces(before, after, spec.unsteady);
  write_output(options.format == "markdown" ? fenced(diff.text, "text") : diff.text);
  return diff.differs ? status_different : 0;
}

} // namespace tacit::cli
