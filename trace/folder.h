// A folder of native traces, as `tacit run` fills it.
#pragma once

#include "trace/collector.h"

namespace tacit {

inline constexpr std::string_view default_trace_folder = ".tacit/traces";

/// Creates the folder if need be.
void prepare_folder(const std::filesystem::path& folder);

/// Removes the traces in it, and nothing else.
void remove_traces(const std::filesystem::path& folder);

/// Writes each run to a file. Stops recording once the folder's traces take `max_bytes`, or the
/// disk is nearly full.
MakeSink write_to(const std::filesystem::path& folder, uint64_t max_bytes);

} // namespace tacit
