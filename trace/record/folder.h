// A folder of native traces, as `tacit run` fills it.
#pragma once

#include "trace/record/collector.h"

namespace tacit::trace {

inline constexpr std::string_view default_trace_folder = ".tacit/traces";

/// Creates the folder if need be.
void prepare_folder(const std::filesystem::path& folder);

/// A file that stands in a folder while a command is recorded, and stays if any of that was lost.
/// A lost run leaves no trace that could say so.
class UnfinishedMark {
public:
  explicit UnfinishedMark(const std::filesystem::path& folder);
  /// Removes the folder's traces and its other marks, and nothing else.
  void remove_traces() const;
  /// `problem` is empty if all was recorded.
  void finish(const std::string& problem) const;

private:
  std::filesystem::path path_;
};

inline constexpr std::string_view unfinished_extension = ".unfinished";
/// "PATH: ...", which says that runs are missing, and why.
std::string describe_unfinished(const std::filesystem::path& mark);

/// Writes each run to a file. Stops recording once the folder's traces take `max_bytes`, or the
/// disk is nearly full.
MakeSink write_to(const std::filesystem::path& folder, uint64_t max_bytes);

} // namespace tacit::trace
