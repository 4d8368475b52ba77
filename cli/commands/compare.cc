#include "api/differential.h"
#include "base/confined.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/console.h"
#include "cli/commands/fuzzing.h"
#include "cli/installation.h"
#include "compare/gate.h"
#include "compare/report/secrets.h"
#include "fuzz/differential.h"
#include "spec/file/spec_file.h"

#include <fnmatch.h>

namespace tacit::cli {

using namespace base;
using namespace compare;
using namespace trace;

namespace {

namespace fs = std::filesystem;

fs::path cache_folder(const CompareOptions& options) {
  if (!options.cache.empty()) {
    return options.cache;
  }
  for (const auto& [name, folder] :
       {std::pair("XDG_CACHE_HOME", "tacit"), {"HOME", ".cache/tacit"}}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != '\0') {
      return fs::path(value) / folder;
    }
  }
  throw Error("there is no $HOME to keep recordings in; name a folder with --cache");
}

std::string identity_of_compiler() {
  const Toolchain toolchain = find_toolchain();
  const fs::path clang = fs::canonical(toolchain.clang);
  std::string identity =
      fmt::format("{} {} {}", TACIT_VERSION, clang.string(), fs::file_size(clang));
  for (const fs::path& part : {toolchain.plugin, library_folder() / "libtacit-runtime.a"}) {
    identity += std::to_string(hash_text(read_file(part)));
  }
  return identity;
}

void use_paths_from_root(compare::Report& report, const Checkout& checkout) {
  const auto shorten = [&](std::string& file) { file = checkout.relative(file); };
  const auto shorten_titles = [&](Words& titles) {
    for (std::string& title : titles) {
      title = checkout.relative(title);
    }
  };
  for (Finding& finding : report.comparison.findings) {
    shorten(finding.cause.file);
    shorten_titles(finding.runs);
    if (finding.effect) {
      shorten(finding.effect->file);
    }
  }
  std::ranges::for_each(report.comparison.untested, shorten, &compare::Untested::file);
  std::ranges::for_each(report.broken_lines, shorten, &BrokenLine::file);
  shorten_titles(report.comparison.new_runs);
  shorten_titles(report.comparison.removed_runs);
}

void seek_new_inputs(const CompareOptions& options, Words command,
                     const std::array<fs::path, 2>& binaries, compare::Report& report) {
  const fs::path name = fs::path(command[0]).filename();
  command[0] = binaries[1] / name;
  note(fmt::format("seeking new inputs for {:g} s", options.fuzzing.seconds));
  Progress progress;
  fuzz::Settings settings = fuzz_settings(options.fuzzing, command, binaries[0] / name, progress);
  for (const auto& [program, folder] :
       {std::pair(&settings.old, binaries[0]), {&settings.program, binaries[1]}}) {
    const char* more = std::getenv("LD_LIBRARY_PATH");
    program->environment.push_back(fmt::format("LD_LIBRARY_PATH={}{}{}", folder.string(),
                                               more == nullptr ? "" : ":",
                                               more == nullptr ? "" : more));
  }
  if (options.fuzzing.keep.empty()) { // the working tree is only read
    settings.keep = [](const std::string& /*name*/, std::string_view /*input*/) { return ""; };
  }
  const fuzz::Differences found = seek_differences(settings, Deadline(options.fuzzing.seconds), {});
  std::vector<Finding>& findings = report.comparison.findings;
  for (const fuzz::Witness& witness : found.witnesses) {
    const std::string& function = witness.finding.cause.function;
    if (std::ranges::none_of(findings, [&](const Finding& each) {
          return each.cause.function == function && each.reach == Reach::outward;
        })) {
      findings.push_back(witness.finding);
      std::erase_if(report.comparison.untested,
                    [&](const compare::Untested& each) { return each.function == function; });
    }
  }
  report.notes.push_back(fmt::format("{} tried", count_of(found.tried, "new input")));
  if (!found.incomplete.empty()) {
    throw Error("{}", found.incomplete);
  }
}

void keep_test(const fs::path& folder, GeneratedTest& test) {
  if (!test.updated_source.empty()) {
    keep_file(folder, test.file + ".new", test.updated_source);
  }
  test.file = keep_file(folder, test.file, test.source);
  test.is_kept = true;
}

/// The specs that are committed in the base.
std::vector<spec::Spec> specs_of_base(const Repository& repository, compare::Report& report) {
  const Git git(repository.root());
  std::vector<spec::Spec> specs;
  for (const std::string& file : git.list({"ls-tree", "-rz", "--name-only", report.commit})) {
    if (!file.ends_with(".tacit")) {
      continue;
    }
    try {
      const std::string blob = fmt::format("{}:{}", report.commit, file);
      specs.push_back(spec::parse_spec(git.run({"cat-file", "blob", blob}), file));
    } catch (const Error& error) {
      report.notes.push_back(fmt::format("a spec of the base is not used: {}", error.what()));
    }
  }
  return specs;
}

void seek_new_calls(const CompareOptions& options, const Repository& repository, Checkout& checkout,
                    compare::Report& report) {
  const std::array recordings{api::read_recording(checkout.build_for_calls(Side::before)),
                              api::read_recording(checkout.build_for_calls(Side::after))};
  note(fmt::format("seeking new calls for up to {:g} s", options.fuzzing.seconds));
  Progress progress;
  api::Differences found =
      seek_differences(recordings, api_settings(options.fuzzing, report.outside_files, progress),
                       specs_of_base(repository, report), options.fuzzing.seconds);
  if (Deadline::was_interrupted()) {
    throw Interrupted{SIGINT};
  }
  std::vector<Finding>& findings = report.comparison.findings;
  for (Finding& finding : found.findings) {
    const std::string function = finding.cause.function;
    if (finding.test &&
        !options.fuzzing.keep.empty()) { // without it, the working tree is only read
      keep_test(options.fuzzing.keep, *finding.test);
    }
    const auto known = std::ranges::find_if(findings, [&](const Finding& each) {
      return each.cause.function == function && each.reach == Reach::outward &&
             (each.is_crash || !finding.is_crash);
    });
    known == findings.end() ? findings.push_back(std::move(finding))
                            : (void)(known->test = finding.test);
    std::erase_if(report.comparison.untested,
                  [&](const compare::Untested& each) { return each.function == function; });
  }
  std::ranges::move(found.reach.describe(options.verbose), std::back_inserter(report.notes));
  if (!found.forbidding_lines.empty()) {
    report.notes.push_back("the versions also differ on calls that these lines forbid: " +
                           list_of({found.forbidding_lines.begin(), found.forbidding_lines.end()}));
  }
  if (!found.unreached.empty()) {
    report.notes.push_back("no new sequence reached " + printable(join(found.unreached, ", ")));
  }
}

void run_comparison(const CompareOptions& options, const Words& command, compare::Report& report) {
  if ((!options.fuzzed.empty() || options.fuzzing.makes_calls) && !options.fuzzing.is_unconfined) {
    require_sandbox();
  }
  const Repository repository(fs::current_path());
  const BaseCommit base_commit = repository.find_base(options.revision, options.exact);
  report.commit = base_commit.id;
  report.notes = base_commit.notes;
  Words accepted = repository.trailers_since(report.commit, accept_trailer);
  accepted.insert(accepted.end(), options.accepted.begin(), options.accepted.end());
  const auto accepts = [&](std::string_view function) {
    return std::ranges::any_of(
        accepted, [name = std::string(function)](const std::string& pattern) {
          return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
        });
  };

  Checkout checkout(repository, {options.revision, report.commit, command, cache_folder(options),
                                 fs::canonical("/proc/self/exe").parent_path(),
                                 library_folder() / "libtacit-runtime.so", identity_of_compiler(),
                                 options.verbose, note});
  run_gate(checkout, {!options.fresh, accepts, note}, report);

  const std::vector<std::string_view> words = split(trim(options.fuzzed), ' ');
  Words fuzzed(words.begin(), words.end());
  std::erase(fuzzed, "");
  const size_t known = report.comparison.findings.size();
  if (options.fuzzing.makes_calls) {
    seek_new_calls(options, repository, checkout, report);
  }
  if (!fuzzed.empty()) {
    seek_new_inputs(options, fuzzed,
                    {checkout.build_for_fuzzing(Side::before, fuzzed[0]),
                     checkout.build_for_fuzzing(Side::after, fuzzed[0])},
                    report);
  }
  for (Finding& each : std::span(report.comparison.findings).subspan(known)) {
    each.is_accepted = !each.is_crash && accepts(each.cause.function.empty() ? exit_status_name
                                                                             : each.cause.function);
  }
  Checkout::stop_if_asked();
  use_paths_from_root(report, checkout);
  if (checkout.has_other_settings()) {
    report.notes.emplace_back(
        "this change edits tacit.conf, and both versions were built with the new one");
  }
  for (const std::string& path : checkout.empty_submodules()) {
    report.notes.push_back(
        fmt::format("the submodule {} is empty; 'git submodule update --init --recursive' fills it",
                    printable(path)));
  }
}

} // namespace

int compare_command(const CompareOptions& options, const Words& command) {
  compare::Report report{.base = options.revision, .fails_on_inner = options.inner};
  try {
    run_comparison(options, command, report);
  } catch (const Interrupted& interrupted) {
    note(fmt::format("stopped by {}; nothing was compared", signal_name(interrupted.signal)));
    exit_like({.signal = interrupted.signal});
  } catch (const std::runtime_error& error) {
    report.error = error.what();
    note("error: " + report.error);
  }
  hide_secrets(report);
  write_output(options.format == "json"       ? print_report_as_json(report)
               : options.format == "sarif"    ? print_report_as_sarif(report)
               : options.format == "markdown" ? print_report_as_markdown(report, options.verbose)
                                              : print_report(report, options.verbose));
  return report.status();
}

} // namespace tacit::cli
