#include "cli/commands/commands.h"
#include "triage/tables.h"

namespace tacit::cli {

using namespace trace;
using namespace triage;

int explain_command(const ExplainOptions& options) {
  // Daikon's declarations serve all three sets, wherever they are named.
  Words declarations;
  for (const Words* paths : {&options.passing, &options.failing, &options.unlabelled}) {
    std::ranges::copy_if(*paths, std::back_inserter(declarations),
                         [](const std::string& path) { return path.ends_with(".decls"); });
  }
  const auto declared = [&](Words paths) {
    std::erase_if(
        paths, [&](const std::string& path) { return std::ranges::count(declarations, path) > 0; });
    paths.insert(paths.end(), declarations.begin(), declarations.end());
    return paths;
  };
  const Sources passing(declared(options.passing));
  const Sources failing(declared(options.failing));
  const auto unlabelled = options.unlabelled.empty()
                              ? nullptr
                              : std::make_unique<Sources>(declared(options.unlabelled));
  const Explanation found = explain(passing, failing, unlabelled.get());
  write_output(options.format == "json" ? print_json(found) : print_text(found, options.top));
  return 0;
}

} // namespace tacit::cli
