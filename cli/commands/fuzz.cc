#include "base/error.h"
#include "base/text.h"
#include "cli/commands/fuzzing.h"
#include "cli/commands/spec_output.h"
#include "cli/installation.h"
#include "fuzz/against.h"
#include "fuzz/small_set.h"
#include "spec/file/spec_file.h"

#include <fmt/core.h>

namespace tacit::cli {

using namespace base;
using namespace fuzz;

namespace {

namespace fs = std::filesystem;

/// A sanitizer's report would end the run with a plain exit status, and take long to write. The
/// user's own options come later, and so count more.
void make_sanitizers_crash(Words& environment) {
  for (const char* name :
       {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    const char* own = std::getenv(name);
    std::erase_if(environment, [&](const std::string& setting) {
      return setting.starts_with(fmt::format("{}=", name));
    });
    environment.push_back(fmt::format(
        "{}=abort_on_error=1:symbolize=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:{}", name,
        own == nullptr ? "" : own));
  }
}

/// It runs in another folder, so the files that it names need their whole paths. It may write to
/// those, which changes only its own view of them.
Program program_of(Words command, const FuzzOptions& options) {
  Words named_folders;
  for (std::string& word : command) {
    const bool is_program = &word == command.data();
    const bool is_on_path =
        is_program && word.find('/') == std::string::npos && !fs::is_regular_file(word);
    if (std::error_code ignored; !is_on_path && fs::exists(word, ignored)) {
      word = fs::absolute(word).lexically_normal();
      if (!is_program && (fs::is_directory(word) || fs::is_regular_file(word))) {
        named_folders.push_back(fs::is_directory(word) ? fs::path(word)
                                                       : fs::path(word).parent_path());
      }
    }
  }
  Words environment = own_environment();
  make_sanitizers_crash(environment);
  return {.program = command[0],
          .command = command,
          .environment = environment,
          .time = std::chrono::ceil<std::chrono::milliseconds>(
              std::chrono::duration<double>(options.timeout)),
          .memory = options.memory,
          .private_folders = named_folders,
          .is_unconfined = options.is_unconfined};
}

std::string keep(const fs::path& folder, const std::string& name, std::string_view input) {
  fs::create_directories(folder);
  replace_file(folder / name, input);
  return folder / name;
}

std::string print_refutation(const Refutation& found, const spec::Spec& spec,
                             const std::string& path) {
  std::string text;
  for (const Refuted& each : found.refuted) {
    text += fmt::format("{}  on the input {}, which is in {}\n  this line was kept: either it or "
                        "the program is wrong\n\n",
                        each.violation, print_input(each.input), printable(each.file));
  }
  return text + print_failures(found.failures) +
         fmt::format(
             "{}: {} ({} enforced) from {}, {} and {}.\n{} tried and {} checked, which refuted "
             "{}.\n{}\n",
             path, count_of(spec.invariants.size(), "invariant"),
             with_commas(std::ranges::count_if(spec.invariants, &spec::Invariant::enforced)),
             count_of(found.examples, "example"),
             count_of(found.training.size() - found.examples - found.refuters, "random edit"),
             count_of(found.refuters, "chosen input"), count_of(found.tried, "input"),
             with_commas(found.checked), count_of(found.lines_refuted, "line"),
             describe_false_alarms(spec));
}

std::string print_small_set(const SmallSet& kept, const std::string& folder) {
  const std::string start =
      fmt::format("{} has {}", printable(folder), count_of(kept.inputs.size(), "input"));
  return !kept.reduction
             ? start + ", which are all that it was learned from.\n"
             : fmt::format("{}. Their spec implies {} of the {}, and the other inputs refute {} of "
                           "its lines.\n",
                           start, kept.reduction->recovered,
                           count_of(kept.reduction->enforced, "enforced invariant"),
                           kept.reduction->refuted);
}

/// Inputs that crash the program must not lie among those that are kept to learn from.
fs::path folder_of_findings(const FuzzOptions& options) {
  if (options.keep.empty()) {
    return ".tacit/found";
  }
  return options.output.empty() ? fs::path(options.keep) : fs::path(options.keep) / "found";
}

} // namespace

fuzz::Settings fuzz_settings(const FuzzOptions& options, const Words& command,
                             const std::string& old, Progress& progress) {
  fuzz::Settings settings{
      .program = program_of(command, options),
      .inputs = options.inputs,
      .dictionaries = options.dictionaries,
      .seed = options.seed,
      .library = library_folder(),
      .progress = [&progress](const std::string& text) { progress.print([&] { return text; }); },
      .keep = std::bind_front(keep, folder_of_findings(options))};
  if (!old.empty()) {
    // Both get one name, since a program may print its own.
    settings.old = settings.program;
    settings.old.program = program_of({old}, options).program;
  }
  return settings;
}

int fuzz_command(const FuzzOptions& options, const Words& command) {
  if (options.output.empty() == options.against.empty()) {
    throw Error("name a spec to learn with -o, or an old program to compare with --against");
  }
  const Deadline deadline(options.seconds);
  std::optional<Progress> progress(std::in_place);
  const fuzz::Settings settings = fuzz_settings(options, command, options.against, *progress);
  if (!options.against.empty()) {
    const Differences found =
        seek_differences(settings, deadline, {options.stops_at_first, !options.is_blind});
    progress.reset();
    write_output(options.format == "json" ? print_differences_as_json(found)
                                          : print_differences(found));
    if (!found.witnesses.empty()) {
      return status_different;
    }
    if (!found.incomplete.empty()) {
      throw Error("{}", found.incomplete);
    }
    return 0;
  }
  require_writable(options.output);
  SpecOutput output(options.output);
  spec::Spec old = output.read();
  old.path = options.output;
  Search search(settings, deadline);
  const Refutation found =
      refute(search, options.false_alarms, old, [&] { return output.lock_and_read(); });
  progress.reset();
  output.write(found.inferred);
  write_output(print_refutation(found, found.inferred.spec, options.output));
  if (!options.keep.empty()) {
    progress.emplace();
    const SmallSet kept = choose_small_set(search, found, std::max(options.seconds / 4, 5.0));
    progress.reset();
    for (const std::string& input : kept.inputs) {
      keep(options.keep, search.name_for("input", input), input);
    }
    write_output(print_small_set(kept, options.keep));
  }
  return 0;
}

} // namespace tacit::cli
