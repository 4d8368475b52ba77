#include "checker/why.h"
#include "cli/commands/commands.h"
#include "spec/file/spec_file.h"
#include "trace/record/folder.h"

namespace tacit::cli {

using namespace checker;
using namespace spec;
using namespace trace;

int why_command(const WhyOptions& options) {
  const Spec spec = read_spec(options.spec);
  std::unique_ptr<Sources> traces;
  if (!options.traces.empty() || std::filesystem::exists(default_trace_folder)) {
    traces = std::make_unique<Sources>(traces_or_default(options.traces));
  }
  write_output(explain_why(spec, options.function, options.expression, traces.get()));
  return 0;
}

} // namespace tacit::cli
