#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "inference/evidence/summary_file.h"
#include "trace/sources.h"

namespace tacit::cli {

using namespace base;
using namespace inference;
using namespace trace;

int summarize_command(const InferOptions& options, const Words& command) {
  require_replaceable(options.output, summary_magic, "a summary");
  Evidence evidence(options.all, focus_of(options));
  if (!gather_evidence(options, command, evidence).succeeded()) {
    note("note: the command failed; what it did was summarised all the same");
  }
  const std::string summary = print_summary(evidence);
  replace_file(options.output, summary, Access::owner);
  write_output(fmt::format("{}: {} in {}.\n", options.output, count_of(evidence.runs_read(), "run"),
                           count_of(summary.size(), "byte")));
  return 0;
}

} // namespace tacit::cli
