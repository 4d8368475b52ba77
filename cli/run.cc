#include "cli/commands.h"
#include "trace/folder.h"

#include <utility>

namespace tacit {

int run_command(const RunOptions& options, const Words& command) {
  const std::filesystem::path folder =
      options.folder.empty() ? default_trace_folder : options.folder;
  prepare_folder(folder);
  // The old traces go only once the command has started, so that a typing error costs nothing.
  bool is_stale = options.fresh;
  const auto freshen = [&] {
    if (std::exchange(is_stale, false)) {
      remove_traces(folder);
    }
  };
  const MakeSink write = write_to(folder, options.max_size);
  const Collected collected = record(
      command,
      [&](const Run& run) {
        freshen();
        return write(run);
      },
      options.sampling);
  freshen();
  exit_like(collected.status);
}

} // namespace tacit
