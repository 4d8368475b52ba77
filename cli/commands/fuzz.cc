#include "abi/api.h"
#include "api/order_rules.h"
#include "api/sequence_source.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "cli/commands/console.h"
#include "cli/commands/fuzzing.h"
#include "cli/commands/inputs.h"
#include "cli/commands/laws.h"
#include "cli/commands/spec_output.h"
#include "cli/installation.h"
#include "compare/report/secrets.h"
#include "fuzz/dictionary.h"
#include "fuzz/differential.h"
#include "fuzz/file_source.h"
#include "fuzz/minimization.h"
#include "fuzz/violations.h"
#include "spec/file/laws.h"
#include "spec/file/spec_file.h"

#include <fmt/core.h>

namespace tacit::cli {

using namespace base;
using namespace fuzz;

namespace {

namespace fs = std::filesystem;

constexpr const char* default_folder = ".tacit/found";

/// A sanitizer's report would end the run with a plain exit status, and is slow to write. The
/// user's own options come later, and so take precedence.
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

/// The program runs in another folder, so the files in its command need absolute paths. If it
/// writes to them, only its own view of them changes.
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

/// `input` is the noun for one input.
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

int status_of_search(bool has_found, size_t lines_tested, const std::string& path) {
  if (has_found) {
    return status_different;
  }
  if (Deadline::was_interrupted()) {
    throw Error("a signal stopped the search");
  }
  if (lines_tested == 0) {
    throw Error("{}: no run tested an enforced line", path);
  }
  return 0;
}

/// `failures` is the report of the crashes, if there were any.
void report_violations(const Violations& found, const std::string& path,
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
}

std::string print_minimized_corpus(const MinimizedCorpus& kept, const std::string& folder) {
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
      options.output.empty() || options.has_only_laws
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

/// The work of `fuzz --api`. Laws come first, and get half of the time.
class CallFuzzing {
public:
  CallFuzzing(const FuzzOptions& options, const Words& command)
      : options_(options), output_(options.output), old_(read_old()),
        recording_(record_tests(options, command, evidence_)), progress_(std::in_place),
        settings_(api_settings(options, {}, *progress_)), subject_({&recording_, 1}, settings_),
        folder_(options.keep.empty() ? default_folder : options.keep) {}

  int check() {
    spec::Spec others = old_;
    take_laws(others);
    const bool checks_laws = options_.has_only_laws || count_laws(old_) > 0;
    const bool checks_others =
        !checks_laws || (!options_.has_only_laws &&
                         std::ranges::any_of(others.invariants, &spec::Invariant::enforced));
    const api::LawReport laws =
        checks_laws ? check_laws(subject_, old_, law_settings(others, checks_others))
                    : api::LawReport();
    std::optional<Violations> found;
    if (checks_others && (laws.broken.empty() || !options_.stops_at_first)) {
      api::SequenceSource source(subject_, settings_, others,
                                 options_.seconds / (checks_laws ? 2 : 1),
                                 std::bind_front(keep_file, folder_));
      found = seek_violations(source, others, options_.stops_at_first);
      finish_search();
    }
    progress_.reset();
    write_output(checks_laws ? print_checked_laws(laws, old_, folder_, subject_.library().interface)
                             : "");
    if (found) {
      report_violations(*found, old_.path, "");
    }
    return status_of_search(!laws.broken.empty() || (found && !found->found.empty()),
                            laws.tested + (found ? found->tested : 0), old_.path);
  }

  int learn() {
    spec::Spec vouched = old_;
    std::erase_if(vouched.invariants, std::not_fn(&spec::Invariant::is_kept));
    const api::FoundLaws found =
        find_laws(subject_, old_, law_settings(vouched, !options_.has_only_laws));
    const std::string text = print_found_laws(found, old_, folder_, subject_.library().interface);
    if (options_.has_only_laws) {
      spec::Spec spec = output_.lock_and_read();
      api::replace_laws(spec, found.laws);
      progress_.reset();
      output_.write(spec);
    } else {
      learn_other_lines(found.laws);
    }
    write_output(text);
    return 0;
  }

private:
  spec::Spec read_old() {
    spec::Spec old = options_.output.empty() ? spec::read_spec(options_.spec) : output_.read();
    old.path = options_.output.empty() ? options_.spec : options_.output;
    return old;
  }

  /// Calls that `spec` rules out as misuse are not counterexamples.
  api::LawSettings law_settings(const spec::Spec& spec, bool shares_time) {
    const auto is_admitted = [this, contract = api::Contract(spec)](const api::Sequence& calls) {
      if (contract.is_empty()) {
        return true;
      }
      if (!recorder_) {
        recorder_.emplace(subject_.build(0), settings_.build);
      }
      const std::string input = api::Recorder::input_of(calls, subject_.library());
      return contract.check(*recorder_, {input}, Deadline::was_interrupted)[0].empty();
    };
    return {.seconds = options_.seconds / (shares_time ? 2 : 1),
            .seed = options_.seed,
            .stops_at_first = options_.stops_at_first,
            .is_admitted = is_admitted,
            .progress = settings_.progress};
  }

  void finish_search() {
    progress_.reset();
    std::ranges::for_each(subject_.reach().describe(/*is_verbose=*/true), note);
  }

  void learn_other_lines(std::span<const spec::Invariant> laws) {
    const size_t tests = evidence_.runs().size();
    spec::Spec contract = spec::parse_spec(
        print_spec(inference::infer(evidence_, {.false_alarms = options_.false_alarms},
                                    [&] { return old_; })
                       .spec),
        old_.path);
    api::drop_rules_to_refute(contract, subject_.library());
    api::SequenceSource source(subject_, settings_, contract, options_.seconds / 2,
                               std::bind_front(keep_file, folder_));
    Refutation found = refute(source, evidence_, options_.false_alarms, old_,
                              [&] { return output_.lock_and_read(); });
    finish_search();
    api::drop_private_rules(found.inferred.spec, subject_.library().interface);
    api::replace_laws(found.inferred.spec, laws);
    output_.write(found.inferred);
    take_laws(found.inferred.spec);
    write_output(print_refuted(found) + print_refutation(found, options_.output,
                                                         count_of(tests, "run") + " of the tests",
                                                         "sequence"));
  }

  const FuzzOptions& options_;
  SpecOutput output_;
  spec::Spec old_;
  inference::Evidence evidence_;
  api::Recording recording_;
  std::optional<Progress> progress_;
  api::Settings settings_;
  api::Subject subject_;
  std::optional<api::Recorder> recorder_;
  fs::path folder_;
};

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
    // Both versions get the same name, since a program may print its name.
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
    CallFuzzing fuzzing(options, command);
    return options.output.empty() ? fuzzing.check() : fuzzing.learn();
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
    const std::string failures = print_failures(search.failures());
    report_violations(found, options.spec, failures);
    return status_of_search(!found.found.empty() || !failures.empty(), found.tested, options.spec);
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
    const MinimizedCorpus kept = minimize_corpus(source, found, std::max(options.seconds / 4, 5.0));
    progress.reset();
    for (const std::string& input : kept.inputs) {
      keep_file(options.keep, search.name_for("input", input), input);
    }
    write_output(print_minimized_corpus(kept, options.keep));
  }
  return 0;
}

} // namespace tacit::cli
