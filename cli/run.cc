#include "cli/commands.h"
#include "trace/folder.h"

namespace tacit {

int run_command(const RunOptions& options, const Words& command) {
  const std::filesystem::path folder =
      options.folder.empty() ? default_trace_folder : options.folder;
  prepare_folder(folder, options.fresh);
  exit_like(record(command, write_to(folder, options.max_size), options.sampling).status);
}

} // namespace tacit
