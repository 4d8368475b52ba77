#include "cli/commands/inputs.h"

#include "base/error.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/workload.h"
#include "cli/installation.h"
#include "inference/evidence/summary_file.h"
#include "trace/record/folder.h"

namespace tacit::cli {

using namespace base;
using namespace inference;
using namespace trace;

namespace {

ExitStatus learn_from(const Words& command, const MakeConsumer& consumer,
                      const InferOptions& options, checker::Checker* checker) {
  const Choose for_both = [&](FunctionSchema& schema) {
    checker->choose(schema);
    for (Probe& probe : schema.probes) {
      for (Variable& variable : probe.variables) {
        variable.is_omitted = variable.is_omitted && variable.is_spare;
      }
    }
  };
  const Choose choose = checker != nullptr ? for_both : drop_spares;
  Workload workload;
  const Collected collected = record(command, workload.counting(consumer),
                                     {.sampling = options.sampling,
                                      .choose = options.all ? Choose() : choose,
                                      .checkout = checker != nullptr ? checkout_root() : ""});
  workload.finish();
  stop_if_interrupted(collected, options.output + " was not written");
  if (!collected.problem.empty() && std::filesystem::exists(options.output)) {
    throw Error("{}: it was left as it is, since not all that the command did was recorded",
                options.output);
  }
  return collected.status;
}

bool names_premises(const std::string& path) {
  return path.ends_with(".spinfo");
}

} // namespace

Words traces_or_default(const Words& traces) {
  if (traces.empty() && !std::filesystem::exists(default_trace_folder)) {
    throw Error("{}: there is no such folder; record some runs with 'tacit run -- COMMAND', or "
                "name the traces",
                default_trace_folder);
  }
  return traces.empty() ? Words{std::string(default_trace_folder)} : traces;
}

Collected record(const Words& command, const MakeSink& make_sink, const CollectOptions& options) {
  Collected collected =
      collect(command, library_folder() / "libtacit-runtime.so", make_sink, options);
  if (!collected.problem.empty()) {
    note("recording stopped: " + collected.problem);
  } else if (collected.runs == 0) {
    note("nothing was recorded: no code that was built with tacit-cc or tacit-c++ ran");
  }
  if (collected.met_memory_limit) {
    note("malloc failed in a process whose memory is limited, and recording takes some of that");
  }
  if (collected.met_stack_limit) {
    note("a stack was full or nearly so, and recording makes frames larger; raise 'ulimit -s'");
  }
  return collected;
}

Collected record(const Words& command, const MakeConsumer& reader, CollectOptions options) {
  options.reader = reader;
  return record(command, decode_to(reader), options);
}

void stop_if_interrupted(const Collected& collected, const std::string& consequence) {
  if (collected.interruption != 0 && !collected.status.succeeded()) {
    note(fmt::format("stopped by {}; {}", signal_name(collected.interruption), consequence));
    exit_like({.signal = collected.interruption});
  }
}

Focus focus_of(const InferOptions& options) {
  Focus focus({options.selected_points, options.omitted_points},
              {options.selected_variables, options.omitted_variables});
  for (const std::string& text : options.premises) {
    focus.add_premise(text, "", "--premise");
  }
  for (const std::string& path : options.traces) {
    if (names_premises(path)) {
      focus.read_premises(path);
    }
  }
  return focus;
}

ExitStatus gather_evidence(const InferOptions& options, const Words& command, Evidence& evidence,
                           checker::Checker* checker) {
  const MakeConsumer consumer =
      checker != nullptr ? to_both(evidence.consumer(), checker->consumer()) : evidence.consumer();
  require_writable(options.output);
  Words traces = options.traces;
  std::erase_if(traces, names_premises);
  ExitStatus status;
  if (command.empty()) {
    const Sources sources(traces_or_default(traces), /*takes_summaries=*/true);
    if (!sources.summaries().empty() && !evidence.focus().is_empty()) {
      throw Error("{}: a summary's points, variables and premises are fixed; give these options to "
                  "'tacit summarize'",
                  sources.summaries()[0].string());
    }
    parallel_for(sources.summaries().size(),
                 [&](size_t i) { read_summary(sources.summaries()[i], evidence); });
    if (checker != nullptr && !sources.summaries().empty()) {
      evidence.replay(*checker->consumer()());
    }
    read_with_progress(sources, consumer);
  } else if (!traces.empty()) {
    throw Error("name traces or a command, not both");
  } else {
    status = learn_from(command, consumer, options, checker);
  }
  for (const std::string& message : evidence.focus().unused()) {
    note("warning: " + message);
  }
  if (evidence.runs().empty()) {
    throw Error("{}: there are no samples to learn from",
                join(command.empty() ? traces_or_default(traces) : command, " "));
  }
  return status;
}

} // namespace tacit::cli
