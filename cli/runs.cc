#include "cli/commands.h"
#include "review/runs/subsets.h"
#include "review/runs/tables.h"
#include "spec/spec_file.h"
#include "trace/error.h"
#include "trace/text.h"

namespace tacit {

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
  const Survey found = survey(spec, profile, traces);
  write_output(options.format == "json" ? print_json(found) : print_text(found, options.top));
  return 0;
}

} // namespace tacit
