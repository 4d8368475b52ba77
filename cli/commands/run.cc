#include "base/error.h"
#include "base/files.h"
#include "cli/commands/commands.h"
#include "trace/record/folder.h"

#include <utility>

namespace tacit::cli {

using namespace base;
using namespace trace;

int run_command(const RunOptions& options, const Words& command) {
  const std::filesystem::path folder =
      options.folder.empty() ? default_trace_folder : options.folder;
  prepare_folder(folder);
  const UnfinishedMark mark(folder);
  // The old traces go only once the command has started, so that a typing error costs nothing.
  bool is_stale = options.fresh;
  const auto freshen = [&] {
    if (std::exchange(is_stale, false)) {
      mark.remove_traces();
    }
  };
  const MakeSink write = write_to(folder, options.max_size);
  const MakeSink freshen_and_write = [&](const Run& run) {
    freshen();
    return write(run);
  };
  Collected collected;
  try {
    collected = record(command, freshen_and_write,
                       {.sampling = options.sampling, .checkout = checkout_root()});
  } catch (const Error&) {
    mark.finish(""); // the command did not start
    throw;
  }
  freshen();
  mark.finish(collected.problem);
  exit_like(collected.status);
}

} // namespace tacit::cli
