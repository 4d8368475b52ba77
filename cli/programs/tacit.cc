// The command line. CLI11 is slow to compile, so it is used in no other source file.
#include "base/child.h"
#include "base/error.h"
#include "base/kernels.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/help/option_help.h"
#include "spec/file/spec.h"

#include <CLI/CLI.hpp>

#include <csignal>
#include <filesystem>

namespace tacit::cli {

using namespace base;

namespace {

CLI::Validator fraction(bool may_be_zero) {
  return {[may_be_zero](const std::string& text) -> std::string {
            double value = 0;
            const bool valid = CLI::detail::lexical_cast(text, value) &&
                               (may_be_zero ? value >= 0 : value > 0) && value <= 1;
            return valid ? ""
                         : fmt::format("'{}' is not a fraction {} 1; write 5% as 0.05", text,
                                       may_be_zero ? "from 0 to" : "above 0 and at most");
          },
          "FRACTION"};
}

/// Turns `--accept A B` into `--accept A,B`. A word that is no id stays a spec or a trace.
void join_ids(Words& words) {
  const auto is_id = [](const std::string& word) {
    return word.size() == spec::id_digits &&
           word.find_first_not_of("0123456789abcdef") == std::string::npos &&
           !std::filesystem::exists(word);
  };
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t equals = words[i].find('=');
    if (!is_one_of(words[i].substr(0, equals), "--accept --reject --reset")) {
      continue;
    }
    i += equals == std::string::npos ? 1 : 0;
    while (i + 1 < words.size() && is_id(words[i + 1])) {
      words[i] += "," + words[i + 1];
      words.erase(words.begin() + static_cast<ptrdiff_t>(i + 1));
    }
  }
}

class CommandLine {
public:
  CommandLine() {
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.set_version_flag("--version", "tacit " TACIT_VERSION);
    app_.require_subcommand(0, 1);
    explain(app_, help_for(""));
    app_.add_option_function<unsigned>("-j,--jobs", limit_threads,
                                       "Use at most N threads (default: one for each core)")
        ->check(CLI::Range(1U, 4096U).description(""))
        ->type_name("N");
    app_.add_flag_callback("--scalar", use_scalar_kernels,
                           "Use no vector instructions, to measure their gain");
    add_compare();
    add_run();
    add_inference("infer")->add_option("TRACE", infer_.traces,
                                       "Files or folders (default: .tacit/traces)");
    add_learn();
    add_fuzz();
    add_mutate();
    add_summarize();
    add_show();
    add_check();
    add_diff();
    add_why();
    add_review();
    add_annotate();
    add_runs();
    add_explain();
    add_export();
    add_points();
    add_manuals();
    name_values(app_);
  }

  int run(Words words) {
    const auto named = std::ranges::find_if(words, [](const std::string& word) {
      return std::isalpha(static_cast<unsigned char>(word[0])) != 0;
    });
    const std::string name = named == words.end() ? "" : *named;
    if (named == words.begin() && !name.empty() && !actions_.contains(name)) {
      throw Error("there is no command '{}'; see 'tacit --help'", name);
    }
    const std::string after_dashes = help_for(name).after_dashes;
    const bool runs_a_command = after_dashes.find("CMD") != std::string::npos;
    const auto dashes = after_dashes.empty() ? words.end() : std::ranges::find(words, "--");
    const bool has_dashes = dashes != words.end();
    command_.assign(has_dashes ? dashes + 1 : dashes, words.end());
    words.erase(dashes, words.end());
    if (name == "review") {
      join_ids(words);
    }
    try {
      app_.parse(Words(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
      if (dynamic_cast<const CLI::ExtrasError*>(&error) == nullptr || has_dashes ||
          !after_dashes.starts_with("--")) {
        return app_.exit(error) == 0 ? 0 : status_error;
      }
    }
    if (app_.get_subcommands().empty()) {
      fmt::print(stderr, "{}", app_.help());
      return status_error;
    }
    // An empty command must not fall back on old traces: it may be a variable that was not set.
    if (command_.empty() && runs_a_command && (has_dashes || after_dashes.starts_with("--"))) {
      throw Error("name a command after '--', as in 'tacit {}{} -- make check'", name,
                  name == "check" || name == "mutate" ? " SPEC"
                  : name == "compare"                 ? " REV"
                                                      : "");
    }
    return actions_[app_.get_subcommands()[0]->get_name()]();
  }

private:
  CLI::App* add(const std::string& name, std::function<int()> action) {
    actions_[name] = std::move(action);
    CLI::App* command = app_.add_subcommand(name)->fallthrough();
    explain(*command, help_for(name));
    return command;
  }

  void add_compare() {
    CLI::App* compare = add("compare", [this] { return compare_command(compare_, command_); });
    compare
        ->add_option("REV", compare_.revision, "The git revision to compare the working tree with")
        ->required();
    add_format(compare, compare_.format, {"text", "json", "markdown", "sarif"});
    compare->add_flag("--exact", compare_.exact,
                      "Compare with REV itself, and not with its merge base with HEAD");
    compare->add_flag("--inner", compare_.inner, "Also fail on changes that stay inside");
    compare
        ->add_option("--accept", compare_.accepted,
                     "Pass the changes that begin in these functions")
        ->type_name("GLOB")
        ->allow_extra_args(false);
    compare
        ->add_option("--cache", compare_.cache,
                     "Where to build, and to keep recordings (default: ~/.cache/tacit)")
        ->type_name("FOLDER");
    compare->add_flag("--fresh", compare_.fresh, "Run the base, though a digest of it is stored");
    compare->add_flag("-v,--verbose", compare_.verbose,
                      "Show the command's output, and every finding in full");
    CLI::Option* fuzz =
        compare
            ->add_option(
                "--fuzz", compare_.fuzzed,
                "Then seek a new input on which this program differs, as in 'build/parse @@'")
            ->type_name("PROGRAM");
    CLI::Option* inputs = add_search(compare, compare_.fuzzing);
    fuzz->needs(inputs);
    inputs->needs(fuzz);
    CLI::Option* api = compare->add_flag(
        "--api", compare_.fuzzing.makes_calls,
        "Then seek calls of the public functions that differ, and write each as a test");
    compare
        ->add_flag("--unguided", compare_.fuzzing.is_blind,
                   "Make calls at random, to measure the gain of the tests and of coverage")
        ->needs(api);
  }

  static void add_time(CLI::App* command, double& seconds) {
    command->add_option("--time", seconds, "How long to go on")
        ->check(CLI::Range(0.0, 1e9).description(""))
        ->type_name("SECONDS")
        ->capture_default_str();
  }

  static void add_no_sandbox(CLI::App* command, bool& is_unconfined) {
    command->add_flag("--no-sandbox", is_unconfined,
                      "Run made-up inputs or faulty code with all your rights");
  }

  /// Returns the option for the inputs.
  static CLI::Option* add_search(CLI::App* command, FuzzOptions& options) {
    CLI::Option* inputs =
        command->add_option("--inputs", options.inputs, "Examples to start from; may be repeated")
            ->type_name("FOLDER")
            ->allow_extra_args(false);
    add_time(command, options.seconds);
    add_no_sandbox(command, options.is_unconfined);
    command
        ->add_option("--dict", options.dictionaries,
                     "Words for new inputs, in libFuzzer's format; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false);
    command
        ->add_option("--keep", options.keep, "Write the inputs or tests that matter to this folder")
        ->type_name("FOLDER");
    command->add_option("--seed", options.seed, "Of the random choices")
        ->check(CLI::Range(1U, 1U << 24U).description(""))
        ->capture_default_str();
    command->add_option("--timeout", options.timeout, "An input that takes longer hangs")
        ->check(CLI::Range(0.001, 1e5).description(""))
        ->type_name("SECONDS")
        ->capture_default_str();
    command
        ->add_option(
            "--memory", options.memory,
            "What a run may allocate; 0 for any amount, which a sanitizer needs (default: 2G)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    return inputs;
  }

  void add_fuzz() {
    CLI::App* fuzz = add("fuzz", [this] { return fuzz_command(fuzz_, command_); });
    CLI::Option* inputs = add_search(fuzz, fuzz_);
    CLI::Option* api =
        fuzz->add_flag("--api", fuzz_.makes_calls,
                       "Make sequences of calls, from those of the tests that CMD runs")
            ->excludes(inputs);
    fuzz->add_flag("--laws", fuzz_.has_only_laws, "Find or test only laws, and no other lines")
        ->needs(api);
    CLI::Option* output =
        fuzz->add_option("-o,--output", fuzz_.output, "Learn this spec; decisions in it are kept")
            ->type_name("SPEC");
    add_budget(fuzz, fuzz_.false_alarms)->needs(output);
    CLI::Option* against = fuzz->add_option("--against", fuzz_.against,
                                            "Seek an input on which this program and CMD's differ")
                               ->type_name("OLD")
                               ->excludes(output, api);
    fuzz->add_option("--spec", fuzz_.spec, "Seek a run that breaks an enforced line of this spec")
        ->type_name("SPEC")
        ->excludes(output, against);
    fuzz->add_flag("--first", fuzz_.stops_at_first, "Stop at the first difference or broken line")
        ->excludes(output);
    fuzz->add_flag("--unguided", fuzz_.is_blind,
                   "Steer by coverage alone, to measure the gain of the rest")
        ->needs(against);
    add_format(fuzz, fuzz_.format, {"text", "json"})->needs(against);
  }

  void add_mutate() {
    CLI::App* mutate = add("mutate", [this] { return mutate_command(mutate_, command_); });
    mutate->add_option("SPEC", mutate_.spec, "The spec")->required();
    add_time(mutate, mutate_.seconds);
    mutate->add_option("--mutants", mutate_.most, "Stop when this many have been run")
        ->type_name("N");
    mutate
        ->add_option("--since", mutate_.since,
                     "Only mutate the lines that changed since this git revision")
        ->type_name("REV");
    CLI::Option* shard =
        mutate
            ->add_option("--shard", mutate_.shard,
                         "Run the Kth of N parts, and leave its results beside the spec")
            ->type_name("K/N");
    mutate
        ->add_option("--merge", mutate_.merged,
                     "Take the results of shards, in place of running a command")
        ->type_name("FILE")
        ->excludes(shard);
    mutate
        ->add_option("--min-caught", mutate_.min_caught,
                     "Fail if the tests and the spec catch less of all the mutants tried")
        ->check(fraction(true));
    add_no_sandbox(mutate, mutate_.is_unconfined);
    mutate->add_flag("--fresh", mutate_.fresh, "Forget the results of earlier times");
    add_format(mutate, mutate_.format, {"text", "json"});
    mutate->add_flag("-v,--verbose", mutate_.verbose, "List every mutant that nothing catches");
  }

  static CLI::Option* add_budget(CLI::App* command, double& budget) {
    return command->add_option("--false-alarms", budget, "The chance of a false alarm on a new run")
        ->check(fraction(false))
        ->capture_default_str();
  }

  void add_run() {
    CLI::App* run = add("run", [this] { return run_command(run_, command_); });
    run->add_option("-o,--output", run_.folder,
                    "The folder to add traces to (default: .tacit/traces)");
    run->add_flag("--fresh", run_.fresh, "Remove the folder's traces first");
    run->add_option("--max-size", run_.max_size,
                    "Stop recording when the folder's traces take this much (default: 4G)")
        ->transform(CLI::AsSizeValue(false).description(""))
        ->type_name("SIZE");
    add_sampling(run, run_.sampling);
  }

  static void add_sampling(CLI::App* command, uint32_t& sampling) {
    command
        ->add_option("--sample", sampling,
                     "After a function's first 1000 calls, record only one in N")
        ->check(CLI::Range(1U, UINT32_MAX).description(""))
        ->type_name("N");
  }

  static CLI::Option* add_format(CLI::App* command, std::string& format, const Words& choices) {
    return command->add_option("--format", format, "How to print it (default: text)")
        ->check(CLI::IsMember(choices));
  }

  void add_focus(CLI::App* command) {
    const auto add_list = [&](const char* name, Words& list, const char* type, const char* help) {
      command->add_option(name, list, help)->type_name(type)->allow_extra_args(false);
    };
    add_list("--select-point", infer_.selected_points, "REGEX",
             "Only the functions, types and tables that match");
    add_list("--omit-point", infer_.omitted_points, "REGEX", "Leave out those that match");
    add_list("--select-variable", infer_.selected_variables, "REGEX",
             "Only the variables that match");
    add_list("--omit-variable", infer_.omitted_variables, "REGEX", "Leave out those that match");
    add_list("--premise", infer_.premises, "EXPR",
             "Also look for what holds where this does; a TRACE may be a .spinfo file of them");
  }

  void add_summarize() {
    CLI::App* summarize = add("summarize", [this] { return summarize_command(infer_, command_); });
    summarize->add_option("TRACE", infer_.traces,
                          "Files or folders (default: .tacit/traces), or -- CMD...");
    summarize->add_option("-o,--output", infer_.output, "The summary to write")->required();
    summarize->add_flag("--all", infer_.all, "Keep what infer --all needs");
    add_sampling(summarize, infer_.sampling);
    add_focus(summarize);
  }

  CLI::App* add_inference(const std::string& name) {
    CLI::App* infer = add(name, [this] { return infer_command(infer_, command_); });
    infer
        ->add_option("-o,--output", infer_.output,
                     "The spec to write; lines that were typed into it are kept")
        ->capture_default_str();
    add_budget(infer, infer_.false_alarms);
    infer->add_flag("--all", infer_.all, "Keep every candidate that no sample refutes");
    infer->add_flag("--diff", infer_.diff, "Show how the spec changed");
    add_focus(infer);
    return infer;
  }

  void add_learn() {
    CLI::App* learn = add_inference("learn");
    add_sampling(learn, infer_.sampling);
    learn->add_flag("--allow-crashes", infer_.allow_crashes,
                    "Replace a spec even if a run crashed, as long as CMD succeeds");
  }

  void add_show() {
    CLI::App* show = add("show", [this] { return show_command(show_); });
    show->add_option("SPEC", show_.spec, "The spec")->required();
    show->add_option("--function", show_.function, "Only functions and types whose names match")
        ->type_name("REGEX");
    show->add_option("--top", show_.top, "Only the N lines that matter most, the best first")
        ->check(CLI::Range(1U, UINT32_MAX).description(""))
        ->type_name("N");
    show->add_flag("--ids", show_.shows_ids, "With each line's id and evidence");
    show->add_flag("--all", show_.shows_all, "Also the details, which nobody would assert");
    show->add_option("--status", show_.statuses, "Only such lines; may be repeated")
        ->check(
            CLI::IsMember({"enforced", "observed", "accepted", "rejected", "written", "undecided"}))
        ->allow_extra_args(false)
        ->delimiter(',');
    show->add_option("--kind", show_.kinds, "Only such lines; may be repeated")
        ->check(CLI::IsMember(
            {"requires", "ensures", "modifies", "throws", "invariant", "order", "relation", "law"}))
        ->allow_extra_args(false)
        ->delimiter(',');
    add_format(show, show_.format, {"text", "json", "daikon"});
  }

  void add_check() {
    CLI::App* check = add("check", [this] { return check_command(check_, command_); });
    check->add_option("SPEC", check_.spec, "The spec")->required();
    check->add_option("TRACE", check_.traces, "Files or folders (default: .tacit/traces)");
    add_format(check, check_.format, {"text", "json", "sarif", "junit"});
    check->add_flag("--strict", check_.strict,
                    "Also enforce what was only observed: for the same tests on a new version");
    check
        ->add_flag("--accepted", check_.accepted,
                   "Enforce only the lines that were accepted or written by hand")
        ->excludes("--strict");
    check->add_flag("-v,--verbose", check_.verbose, "Show every violation and note");
    check->add_flag("--tolerate-expected", check_.tolerate_expected,
                    "Fail only on significantly more alarms than the spec expects");
    check->add_flag("--allow-crashes", check_.allow_crashes,
                    "Pass runs that crash, as long as CMD succeeds: for tests that expect it");
    check->add_flag("--allow-incomplete", check_.allow_incomplete,
                    "Pass even if the traces' recording was cut short");
    check
        ->add_option("--min-exercised", check_.min_exercised,
                     "Fail if less of the spec is exercised")
        ->check(fraction(true));
  }

  void add_diff() {
    CLI::App* diff = add("diff", [this] { return diff_command(diff_); });
    diff->add_option("OLD", diff_.before, "A spec, or a folder of traces")->required();
    diff->add_option("NEW", diff_.after, "Another of the same kind")->required();
    add_format(diff, diff_.format, {"text", "markdown"});
    diff->add_option("--spec", diff_.spec,
                     "Leave out the variables that this spec lists as unsteady");
  }

  void add_why() {
    CLI::App* why = add("why", [this] { return why_command(why_); });
    why->add_option("SPEC", why_.spec, "The spec")->required();
    why->add_option("FUNCTION", why_.function, "A function or type, or 'program' or 'table'")
        ->required();
    why->add_option("EXPR", why_.expression, "It may begin with 'requires' or 'ensures'")
        ->required();
    why->add_option("TRACE", why_.traces, "Files or folders (default: .tacit/traces)");
  }

  void add_review() {
    CLI::App* review = add("review", [this] { return review_command(review_); });
    review->add_option("SPEC", review_.spec, "The spec")->required();
    review->add_option("TRACE", review_.traces, "Files or folders (default: .tacit/traces)");
    review->add_option("--html", review_.html, "Write the page to a file, read-only")
        ->type_name("FILE");
    review
        ->add_option("--violations", review_.violations, "Show this report of check --format json")
        ->type_name("FILE");
    review
        ->add_option("--report", review_.reports,
                     "Show this JSON report of compare, fuzz or mutate; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false);
    review
        ->add_option("--function", review_.function,
                     "Let the id 'all' stand for the lines of the functions and types that match")
        ->type_name("REGEX");
    review
        ->add_option("--search", review_.search,
                     "Let it stand for the lines that hold this text, whatever its spacing")
        ->type_name("WORDS");
    review->add_option("--diff", review_.old_spec, "Show what changed since this spec")
        ->type_name("OLD");
    review->add_option("--port", review_.port, "The port on 127.0.0.1 (default: any that is free)");
    for (const auto& [flag, ids, help] :
         {std::tuple("--accept", &review_.accepted, "Always enforce these lines"),
          {"--reject", &review_.rejected, "Never enforce or infer these lines"},
          {"--reset", &review_.reset, "Take back the decisions on these lines"}}) {
      review->add_option(flag, *ids, help)
          ->type_name("ID...")
          ->allow_extra_args(false)
          ->delimiter(',');
    }
    review->add_option("--edit", review_.edit, "Replace this line, if the traces allow it")
        ->type_name("ID EXPR")
        ->expected(2);
    review->add_option("--note", review_.note, "A note to add to the line")->type_name("WORDS");
  }

  void add_annotate() {
    CLI::App* annotate = add("annotate", [this] { return annotate_command(annotate_, command_); });
    annotate->add_option("SPEC", annotate_.spec, "The spec")->required();
    annotate->add_option("FILE", annotate_.files,
                         "Source files (default: all), and then -- and compiler flags");
    annotate->add_option("--style,--format", annotate_.style, "What to write")
        ->check(CLI::IsMember({"assert", "comment", "acsl"}))
        ->capture_default_str();
    CLI::Option* accepted = annotate->add_flag(
        "--accepted", annotate_.accepted, "Only the lines that were accepted or written by hand");
    annotate->add_flag("--all", annotate_.all, "Every enforced line, and not only the best")
        ->excludes(accepted);
    annotate->add_flag("--write", annotate_.write,
                       "Change the files, in place of printing a patch");
    annotate->add_option("-p,--build", annotate_.build,
                         "compile_commands.json, or its folder (default: . or build)");
  }

  void add_runs() {
    CLI::App* runs = add("runs", [this] { return runs_command(runs_); });
    runs->add_option("SPEC", runs_.spec, "The spec")->required();
    runs->add_option("TRACE", runs_.traces, "Files or folders (default: .tacit/traces)");
    runs->add_flag("--reduce", runs_.reduce,
                   "List a small subset that gives nearly the same invariants");
    runs->add_option("--top", runs_.top, "How many to print")->capture_default_str();
    add_format(runs, runs_.format, {"text", "json"});
  }

  void add_explain() {
    CLI::App* explain = add("explain", [this] { return explain_command(explain_); });
    explain->add_option("--pass", explain_.passing, "The runs that pass")
        ->type_name("TRACE")
        ->required();
    explain->add_option("--fail", explain_.failing, "The runs that fail")
        ->type_name("TRACE")
        ->required();
    explain->add_option("--predict", explain_.unlabelled, "Runs to give a probability of failure")
        ->type_name("TRACE");
    explain->add_option("--top", explain_.top, "How many invariants to print")
        ->capture_default_str();
    add_format(explain, explain_.format, {"text", "json"});
  }

  void add_export() {
    CLI::App* command = add("export", [this] { return export_command(export_); });
    command->add_option("TRACE", export_.traces, "Files or folders (default: .tacit/traces)");
    command->add_option("--to", export_.format, "The format")
        ->check(CLI::IsMember({"dtrace"}))
        ->required();
    command
        ->add_option("-o,--output", export_.output,
                     "A folder for a file per run, or one .dtrace file for all")
        ->capture_default_str();
  }

  void add_points() {
    CLI::App* points = add("points", [this] { return points_command(points_); });
    points->add_option("FILE", points_.files, "Source files (default: all)");
    points->add_option("-p,--build", points_.build,
                       "compile_commands.json, or its folder (default: . or build)");
    points->add_option("--function", points_.function, "Only functions whose names match")
        ->type_name("REGEX");
  }

  void add_manuals() {
    add("completion",
        [this] {
          write_output(print_completion(manual_of(app_), manual_target_));
          return 0;
        })
        ->add_option("SHELL", manual_target_, "The shell")
        ->check(CLI::IsMember({"bash", "fish", "zsh"}))
        ->required();
    // The build runs this, and its empty group hides it.
    actions_["man-pages"] = [this] {
      write_man_pages(manual_of(app_), manual_target_);
      return 0;
    };
    app_.add_subcommand("man-pages")->group("")->add_option("FOLDER", manual_target_)->required();
  }

  CLI::App app_{"", "tacit"};
  std::string manual_target_;
  std::map<std::string, std::function<int()>> actions_;
  Words command_;
  RunOptions run_;
  InferOptions infer_;
  ShowOptions show_;
  CheckOptions check_;
  DiffOptions diff_;
  CompareOptions compare_;
  FuzzOptions fuzz_;
  MutateOptions mutate_;
  WhyOptions why_;
  ReviewOptions review_;
  AnnotateOptions annotate_;
  RunsOptions runs_;
  ExplainOptions explain_;
  ExportOptions export_;
  PointsOptions points_;
};

} // namespace
} // namespace tacit::cli

int main(int argc, char** argv) {
  tacit::base::hold_closed_streams();
  // A write past a limit on file sizes must fail as an error. Unlike SIG_IGN, no child inherits
  // this.
  if (std::signal(SIGXFSZ, [](int /*number*/) {}) == SIG_IGN) {
    (void)std::signal(SIGXFSZ, SIG_IGN);
  }
  try {
    return tacit::cli::CommandLine().run({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    tacit::cli::note("error: out of memory");
  } catch (const std::exception& error) {
    tacit::cli::note(std::string("error: ") + error.what());
  }
  return tacit::cli::status_error;
}
