// Where the commands get their runs: from traces, or from a command as it runs.
#pragma once

#include "checker/checker.h"
#include "inference/evidence/evidence.h"
#include "inference/evidence/focus.h"
#include "trace/record/collector.h"

namespace tacit::cli {

using Words = std::vector<std::string>;

struct InferOptions;

/// Returns the default folder if no trace is named.
Words traces_or_default(const Words& traces);
/// Runs the command, and says on standard error if nothing, or not everything, was recorded.
trace::Collected record(const Words& command, const trace::MakeSink& make_sink,
                        const trace::CollectOptions& options);
/// The same, but decodes the runs as they arrive.
trace::Collected record(const Words& command, const trace::MakeConsumer& reader,
                        trace::CollectOptions options);
/// If a signal asked tacit to stop, and the command did not end well after it, tacit dies of that
/// signal too.
void stop_if_interrupted(const trace::Collected& collected, const std::string& consequence);

/// Reads runs from `command` if there is one, and from the traces otherwise. `checker` is given the
/// runs too. Returns how the command ended.
base::ExitStatus gather_evidence(const InferOptions& options, const Words& command,
                                 inference::Evidence& evidence,
                                 checker::Checker* checker = nullptr);

/// What the options say to look at, with the premises of the `.spinfo` files among the traces.
inference::Focus focus_of(const InferOptions& options);

} // namespace tacit::cli
