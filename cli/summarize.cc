#include "cli/commands.h"
#include "cli/progress.h"
#include "inference/summary_file.h"
#include "trace/error.h"
#include "trace/files.h"
#include "trace/parallel.h"
#include "trace/text.h"

namespace tacit {

namespace {

void learn_from(const Words& command, const MakeConsumer& consumer, const InferOptions& options) {
  const Collected collected = record(command, decode_to(consumer), {options.sampling});
  stop_if_interrupted(collected, options.output + " was not written");
  if (!collected.problem.empty() && std::filesystem::exists(options.output)) {
    throw Error("{}: it was left as it is, since not all that the command did was recorded",
                options.output);
  }
  if (!collected.status.succeeded()) {
    note("note: the command failed; what it did was learned from all the same");
  }
}

} // namespace

void gather_evidence(const InferOptions& options, const Words& command, Evidence& evidence,
                     const MakeConsumer& also) {
  const MakeConsumer consumer = also ? to_both(evidence.consumer(), also) : evidence.consumer();
  if (command.empty()) {
    const Sources sources(traces_or_default(options.traces), /*takes_summaries=*/true);
    parallel_for(sources.summaries().size(),
                 [&](size_t i) { read_summary(sources.summaries()[i], evidence); });
    if (also && !sources.summaries().empty()) {
      evidence.replay(*also());
    }
    read_with_progress(sources, consumer);
  } else if (!options.traces.empty()) {
    throw Error("name traces or a command, not both");
  } else {
    learn_from(command, consumer, options);
  }
  if (evidence.runs().empty()) {
    throw Error("{}: there are no samples to learn from",
                join(command.empty() ? traces_or_default(options.traces) : command, " "));
  }
}

int summarize_command(const InferOptions& options, const Words& command) {
  require_replaceable(options.output, summary_magic, "a summary");
  Evidence evidence(options.all);
  gather_evidence(options, command, evidence);
  const std::string summary = print_summary(evidence);
  replace_file(options.output, summary, Access::owner);
  write_output(fmt::format("{}: {} in {}.\n", options.output, count_of(evidence.runs_read(), "run"),
                           count_of(summary.size(), "byte")));
  return 0;
}

} // namespace tacit
