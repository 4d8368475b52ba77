#include "abi/api.h"
#include "api/sequence_source.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/commands/console.h"
#include "cli/commands/fuzzing.h"
#include "cli/commands/inputs.h"
#include "cli/commands/spec_output.h"
#include "cli/installation.h"
#include "compare/report/secrets.h"
#include "fuzz/against.h"
#include "fuzz/dictionary.h"
#include "fuzz/file_source.h"
#include "fuzz/small_set.h"
#include "fuzz/violations.h"
#include "spec/file/spec_file.h"

#include <fmt/core.h>

namespace tacit::cli {

using namespace base;
using namespace fuzz;

namespace {

namespace fs = std::filesystem;

constexpr const char* default_folder = ".tacit/found";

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

std::string print_refuted(const Refutation& found) {
  std::string text;
  for (const Counterexample& each : found.refuted) {
    text += fmt::format("{}{}  this line was kept: either it or the program is wrong\n\n",
                        each.violation, each.input);
  }
  return text;
}

/// `input` is what one is called.
std::string print_refutation(const Refutation& found, const std::string& path,
                             const std::string& examples, std::string_view input) {
  const spec::Spec& spec = found.inferred.spec;
  return fmt::format(
      "{}: {} ({} enforced) from {}, {} and {}.\n{} tried and {} checked, which refuted {}.\n{}\n",
      path, count_of(spec.invariants.size(), "invariant"),
      with_commas(std::ranges::count_if(spec.invariants, &spec::Invariant::enforced)), examples,
      count_of(found.training.size() - found.examples - found.refuters, "random edit"),
      count_of(found.refuters, fmt::format("chosen {}", input)), count_of(found.tried, input),
      with_commas(found.checked), count_of(found.lines_refuted, "line"),
      describe_false_alarms(spec));
}

/// Returns the exit status. `failures` is the report of the crashes, if there were any.
int report_violations(const Violations& found, const std::string& path,
                      const std::string& failures) {
  std::string text;
  for (const Counterexample& each : found.found) {
    text += each.violation + each.input + "\n";
  }
  write_output(fmt::format("{}{}{} checked, which tested {} of the {}: {} broken.\n", text,
                           failures, count_of(found.checked, "run"), with_commas(found.tested),
                           count_of(found.enforced, "enforced line"),
                           found.found.empty() ? "none" : with_commas(found.found.size())));
  if (found.stale > 0) {
    note(fmt::format("{}: {} not fit this build; 'tacit check' names them", path,
                     found.stale == 1 ? "1 line does" : with_commas(found.stale) + " lines do"));
  }
  if (!found.found.empty() || !failures.empty()) {
    return status_different;
  }
  if (Deadline::was_interrupted()) {
    throw Error("a signal stopped the search");
  }
  if (found.tested == 0) {
    throw Error("{}: no run tested an enforced line", path);
  }
  return 0;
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
    return default_folder;
  }
  return options.output.empty() ? fs::path(options.keep) : fs::path(options.keep) / "found";
}

/// Runs the tests, which log their calls. For a spec that is to be learned, they are recorded too.
api::Recording record_tests(const FuzzOptions& options, const Words& command,
                            inference::Evidence& evidence) {
  const ScratchFolder logs;
  setenv(abi::call_log_variable, logs.path().c_str(), /*replace=*/1);
  InferOptions learning;
  learning.output = options.output;
  const ExitStatus status =
      options.output.empty()
          ? Child(command, {fmt::format("{}={}", abi::call_log_variable, logs.path().string())}, {})
                .wait()
          : gather_evidence(learning, command, evidence);
  unsetenv(abi::call_log_variable);
  if (!status.succeeded()) {
    throw Error("{} {}; the tests must pass, since their calls are taken for valid use",
                printable(command[0]), status.describe());
  }
  return api::read_recording(logs.path());
}

int fuzz_calls(const FuzzOptions& options, const Words& command) {
  const bool learns = !options.output.empty();
  SpecOutput output(options.output);
  spec::Spec old = learns ? output.read() : spec::read_spec(options.spec);
  old.path = learns ? options.output : options.spec;
  inference::Evidence evidence;
  const api::Recording recording = record_tests(options, command, evidence);
  std::optional<Progress> progress(std::in_place);
  const api::Settings settings = api_settings(options, {}, *progress);
  api::Subject subject({&recording, 1}, settings);
  const size_t tests = evidence.runs().size();
  const spec::Spec contract =
      !learns ? old
              : spec::parse_spec(
                    print_spec(inference::infer(evidence, {.false_alarms = options.false_alarms},
                                                [&] { return old; })
                                   .spec),
                    old.path);
  api::SequenceSource source(
      subject, settings, contract, options.seconds,
      std::bind_front(keep_file, options.keep.empty() ? default_folder : options.keep));
  const auto finish = [&] {
    progress.reset();
    std::ranges::for_each(subject.reach().describe(/*is_verbose=*/true), note);
  };
  if (!learns) {
    const Violations found = seek_violations(source, old, options.stops_at_first);
    finish();
    return report_violations(found, options.spec, "");
  }
  const Refutation found =
      refute(source, evidence, options.false_alarms, old, [&] { return output.lock_and_read(); });
  finish();
  output.write(found.inferred);
  write_output(print_refuted(found) + print_refutation(found, options.output,
                                                       count_of(tests, "run") + " of the tests",
                                                       "sequence"));
  return 0;
}

} // namespace

std::string keep_file(const fs::path& folder, const std::string& name, std::string_view contents) {
  fs::create_directories(folder);
  replace_file(folder / name, contents);
  return folder / name;
}

api::Settings api_settings(const FuzzOptions& options, const std::set<fs::path>& outside_files,
                           Progress& progress) {
  Program launch = program_of({"driver"}, options);
  Words words;
  for (const std::string& dictionary : options.dictionaries) {
    std::ranges::move(read_dictionary(dictionary), std::back_inserter(words));
  }
  return {
      .build = {fs::canonical("/proc/self/exe").parent_path(), library_folder(), std::move(launch)},
      .words = std::move(words),
      .seed = options.seed,
      .is_blind = options.is_blind,
      .is_secret = compare::secret_finder(outside_files),
      .progress = [&progress](const std::string& text) { progress.print([&] { return text; }); }};
}

fuzz::Settings fuzz_settings(const FuzzOptions& options, const Words& command,
                             const std::string& old, Progress& progress) {
  fuzz::Settings settings{
      .program = program_of(command, options),
      .inputs = options.inputs,
      .dictionaries = options.dictionaries,
      .seed = options.seed,
      .library = library_folder(),
      .progress = [&progress](const std::string& text) { progress.print([&] { return text; }); },
      .keep = std::bind_front(keep_file, folder_of_findings(options))};
  if (!old.empty()) {
    // Both get one name, since a program may print its own.
    settings.old = settings.program;
    settings.old.program = program_of({old}, options).program;
  }
  return settings;
}

int fuzz_command(const FuzzOptions& options, const Words& command) {
  if (options.output.empty() && options.against.empty() && options.spec.empty()) {
    throw Error("name a spec to learn with -o, a spec to break with --spec, or an old program to "
                "compare with --against");
  }
  if (!options.output.empty()) {
    require_writable(options.output);
  }
  if (options.makes_calls) {
    if (!options.is_unconfined) {
      require_sandbox();
    }
    return fuzz_calls(options, command);
  }
  if (options.inputs.empty()) {
    throw Error(
        "name examples to start from with --inputs, or have the tests' calls used with --api");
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
  if (!options.spec.empty()) {
    const spec::Spec spec = spec::read_spec(options.spec);
    Search search(settings, deadline);
    FileSource source(search);
    const Violations found = seek_violations(source, spec, options.stops_at_first);
    progress.reset();
    return report_violations(found, options.spec, print_failures(search.failures()));
  }
  SpecOutput output(options.output);
  spec::Spec old = output.read();
  old.path = options.output;
  Search search(settings, deadline);
  FileSource source(search);
  inference::Evidence evidence;
  const Refutation found =
      refute(source, evidence, options.false_alarms, old, [&] { return output.lock_and_read(); });
  progress.reset();
  output.write(found.inferred);
  write_output(
      print_refuted(found) + print_failures(search.failures()) +
      print_refutation(found, options.output, count_of(found.examples, "example"), "input"));
  if (!options.keep.empty()) {
    progress.emplace();
    const SmallSet kept = choose_small_set(source, found, std::max(options.seconds / 4, 5.0));
    progress.reset();
    for (const std::string& input : kept.inputs) {
      keep_file(options.keep, search.name_for("input", input), input);
    }
    write_output(print_small_set(kept, options.keep));
  }
  return 0;
}

} // namespace tacit::cli
