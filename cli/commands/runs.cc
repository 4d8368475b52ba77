#include "base/error.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "spec/file/spec_file.h"
#include "triage/subsets.h"
#include "triage/tables.h"

namespace tacit::cli {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;
using namespace triage;

int runs_command(const RunsOptions& options) {
  const Spec spec = read_spec(options.spec);
  const Sources traces(traces_or_default(options.traces));
  if (options.reduce) {
    const Reduction reduction = reduce(spec, traces);
    if (reduction.runs.empty()) {
      throw Error("{}: no run exercises any line that it enforces", options.spec);
    }
    std::string names;
    for (const Run& run : reduction.runs) {
      names += (run.position.second == 0 && run.name == traces.path(run.position.first).filename()
                    ? traces.path(run.position.first).string()
                    : run.name) +
               "\n";
    }
    write_output(options.format == "json" ? print_json(reduction) : names);
    note(print_summary(reduction));
    return 0;
  }
  Profile profile;
  if (std::filesystem::exists(profile_path(options.spec))) {
    profile = read_profile(profile_path(options.spec));
  } else {
    note(fmt::format("note: {} is missing, so the runs are compared with each other",
                     profile_path(options.spec).string()));
    profile = profile_of(traces);
  }
  const triage::Survey found = survey(spec, profile, traces);
  write_output(options.format == "json" ? print_json(found) : print_text(found, options.top));
  return 0;
}

} // namespace tacit::cli
