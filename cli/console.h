// What the commands share: their default input, recording with messages, and output.
#pragma once

#include "trace/collector.h"

namespace tacit {

using Words = std::vector<std::string>;

/// The default folder, if none is named.
Words traces_or_default(const Words& traces);
/// Runs the command, and says on standard error if nothing, or not everything, was recorded.
Collected record(const Words& command, const MakeSink& make_sink, const CollectOptions& options);
/// If a signal asked tacit to stop and the command did not end well by it, tacit dies of that too.
void stop_if_interrupted(const Collected& collected, const std::string& consequence);
/// Throws an Error if the path holds something that does not begin as `what` would.
void require_replaceable(const std::string& path, std::string_view beginning,
                         std::string_view what);

/// Throws an Error if the text cannot all be written.
void write_output(std::string_view text);
/// Never fails: a full disk under standard error must not change an exit status.
void note(const std::string& text);

} // namespace tacit
