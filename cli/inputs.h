// Where the commands get their runs: from traces, or from a command as it runs.
#pragma once

#include "trace/collector.h"

namespace tacit {

using Words = std::vector<std::string>;
class Evidence;
struct InferOptions;

/// The default folder, if none is named.
Words traces_or_default(const Words& traces);
/// Runs the command, and says on standard error if nothing, or not everything, was recorded.
Collected record(const Words& command, const MakeSink& make_sink, const CollectOptions& options);
/// If a signal asked tacit to stop and the command did not end well by it, tacit dies of that too.
void stop_if_interrupted(const Collected& collected, const std::string& consequence);

/// From `command` if there is one, and from the traces otherwise. Returns how the command ended.
ExitStatus gather_evidence(const InferOptions& options, const Words& command, Evidence& evidence,
                           const MakeConsumer& also = {});

} // namespace tacit
