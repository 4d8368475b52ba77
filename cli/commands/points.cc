// The work is done by a program of its own, because loading Clang would slow every other command.
#include "cli/commands/commands.h"
#include "cli/installation.h"

namespace tacit::cli {

int points_command(const PointsOptions& options) {
  require_own_clang();
  Words words{library_folder() / "tacit-points", options.build, options.function};
  words.insert(words.end(), options.files.begin(), options.files.end());
  become(words);
}

} // namespace tacit::cli
