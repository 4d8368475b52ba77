#include "cli/commands/mutant_selection.h"

#include "base/paths.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "mutate/source_files.h"

#include <fmt/core.h>

#include <ranges>

namespace tacit::cli {

using namespace base;
using namespace mutate;

namespace {

namespace fs = std::filesystem;

/// Names the first few.
void note_files(const std::set<std::string>& paths, std::string_view what) {
  constexpr size_t most_named = 5;
  Words names;
  for (const std::string& path : paths | std::views::take(most_named)) {
    names.push_back(printable(display_path(path)));
  }
  if (!names.empty()) {
    note(fmt::format(
        "note: {}: {}{}", what, join(names, ", "),
        paths.size() > most_named ? fmt::format(" and {} more", paths.size() - most_named) : ""));
  }
}

void keep_changed(std::vector<const Mutant*>& mutants, const ChangeSince& change) {
  std::set<std::string> mutated;
  for (const Mutant* each : mutants) {
    mutated.insert(each->file);
  }
  auto changed = change.repository.lines_since(change.base, [&](const std::string& path) {
    return mutated.contains(path) || is_source_file(path);
  });
  std::set<std::string> unseen;
  for (const auto& [path, lines] : changed) {
    if (!lines.empty() && !mutated.contains(path)) {
      unseen.insert(path);
    }
  }
  note_files(unseen, "changed, but without mutants in any test program");
  std::erase_if(mutants, [&](const Mutant* each) {
    const std::set<size_t>& lines = changed[each->file];
    return lines.lower_bound(each->start.line) == lines.upper_bound(each->end().line);
  });
}

} // namespace

std::optional<ChangeSince> find_change(const std::string& revision) {
  if (revision.empty()) {
    return std::nullopt;
  }
  compare::Repository repository(fs::current_path());
  const std::string commit = repository.resolve(revision);
  std::string base = repository.merge_base(commit).value_or(commit);
  return ChangeSince{std::move(repository), std::move(base)};
}

std::vector<const Mutant*> choose_mutants(const MutantCoverage& coverage,
                                          const std::optional<ChangeSince>& change,
                                          Results& results) {
  SourceFiles sources;
  std::set<std::string> outdated;
  std::vector<const Mutant*> chosen;
  for (const Mutant& mutant : coverage.mutants) {
    chosen.push_back(&mutant);
    if (!sources.has_original(mutant)) {
      outdated.insert(mutant.file);
    }
  }
  note_files(outdated, "edited since the build, so the mutants' lines may be wrong");
  if (change) {
    keep_changed(chosen, *change);
  }
  results.exempt_mutants =
      std::erase_if(chosen, [&](const Mutant* each) { return sources.is_exempt(*each); });
  results.all_mutants = chosen.size();
  return chosen;
}

} // namespace tacit::cli
