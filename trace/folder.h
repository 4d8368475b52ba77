// A folder of native traces, as `tacit run` fills it.
#pragma once

#include "trace/collector.h"

namespace tacit {

inline constexpr std::string_view default_trace_folder = ".tacit/traces";

/// Creates the folder if need be. With `fresh`, removes the traces in it, and nothing else.
void prepare_folder(const std::filesystem::path& folder, bool fresh);

/// Writes each run to a file. Stops recording once the folder's traces take `max_bytes`, or the
/// disk is nearly full.
MakeSink write_to(const std::filesystem::path& folder, uint64_t max_bytes);

} // namespace tacit
