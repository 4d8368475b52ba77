#include "cli/commands/commands.h"
#include "cli/installation.h"

namespace tacit::cli {

// The work is done by a program of its own, because loading Clang would slow every other command.
int annotate_command(const AnnotateOptions& options, const Words& flags) {
  require_own_clang();
  Words words{library_folder() / "tacit-annotate",
              options.spec,
              options.style,
              options.write ? "write" : "print",
              options.build,
              options.accepted ? "accepted"
              : options.all    ? "all"
                               : "best"};
  words.insert(words.end(), options.files.begin(), options.files.end());
  words.emplace_back("--");
  words.insert(words.end(), flags.begin(), flags.end());
  become(words);
}

} // namespace tacit::cli
