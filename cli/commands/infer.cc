#include "inference/infer.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "checker/checker.h"
#include "checker/diff/spec_diff.h"
#include "cli/commands/commands.h"
#include "cli/commands/progress.h"
#include "cli/commands/spec_output.h"
#include "inference/evidence/disagreements.h"
#include "review/kept_samples.h"
#include "spec/file/spec_file.h"
#include "trace/model/title.h"
#include "trace/sources.h"

#include <algorithm>

namespace tacit::cli {

using namespace analysis;
using namespace base;
using namespace checker;
using namespace inference;
using namespace spec;
using namespace trace;

namespace {

/// `checker` has tried the `kept` lines on the runs.
void note_refuted(Checker& checker, Spec& kept, const Spec& now) {
  std::map<std::string, size_t> numbers;
  for (const Invariant& line : now.invariants) {
    numbers[line.id()] = line.line;
  }
  for (Invariant& line : kept.invariants) {
    line.line = numbers[line.id()];
  }
  try {
    const checker::Report report = checker.report();
    std::set<size_t> noted;
    for (const RunReport& run : report.runs) {
      for (const Violation& violation : run.violations) {
        if (const Invariant& line = kept.invariants[violation.line];
            line.line != 0 && noted.insert(violation.line).second) {
          note(fmt::format("warning: {}:{}: this {} line was kept, but run {} refutes it:\n{}",
                           now.path, line.line,
                           line.accepted  ? "accepted"
                           : line.written ? "hand-written"
                                          : "annotated",
                           printable(title_of(run.run)),
                           trim(print_violation(report, violation, {}))));
        }
      }
    }
    for (const auto& [index, cause] : report.stale) {
      note(fmt::format("warning: {}:{}: this line was kept, but {}", now.path,
                       kept.invariants[index].line, printable(cause)));
    }
  } catch (const Error& error) {
    note(fmt::format("warning: {}", error.what()));
  }
}

void note_unusual_runs(const std::vector<Run>& runs) {
  const auto report = [&](auto test, std::string_view what, auto detail) {
    if (const auto first = std::ranges::find_if(runs, test); first != runs.end()) {
      note(fmt::format("note: {} {}; the first is {}",
                       count_of(static_cast<uint64_t>(std::ranges::count_if(runs, test)), "run"),
                       what, printable(detail(*first))));
    }
  };
  report([](const Run& run) { return run.crashed(); },
         "crashed, and what came before was learned from",
         [](const Run& run) { return title_of(run); });
  report([](const Run& run) { return run.was_killed(); },
         "ended by a signal, and what came before was learned from",
         [](const Run& run) { return title_of(run) + ": " + signal_name(run.code); });
  report([](const Run& run) { return !run.incomplete.empty(); }, "had not been recorded to the end",
         [](const Run& run) { return title_of(run) + ": " + run.incomplete; });
  report([](const Run& run) { return !run.unreturned.empty(); },
         "left calls that never return, as after exit() or in a truncated file",
         [](const Run& run) { return run.unreturned; });
}

std::string summary_of(const Inferred& inferred, const Evidence& evidence,
                       const InferOptions& options) {
  const Spec& spec = inferred.spec;
  const auto enforced =
      static_cast<uint64_t>(std::ranges::count_if(spec.invariants, &Invariant::enforced));
  std::string text = fmt::format(
      "{}: {} ({} enforced, {} only observed) from {}{}.\n", options.output,
      count_of(spec.invariants.size(), "invariant"), with_commas(enforced),
      with_commas(spec.invariants.size() - enforced),
      count_of(spec.runs, spec.runs < evidence.runs_read() ? "distinct run" : "run"),
      spec.runs < evidence.runs_read() ? fmt::format(" of {}", evidence.runs_read()) : "");
  if (const Provenance& from = spec.provenance; from.reached.functions > 0) {
    text += fmt::format("The runs reached {}{}.\n", from.reached.describe(),
                        from.to_test.empty() ? "" : "; the spec ends with tests to write");
  }
  if (spec.runs == 1) {
    return text + "A single run gives no figure for false alarms. To split it, run each test as a "
                  "process of its own, include "
                  "tacit_gtest.h, or call tacit_begin_run() from tacit.h.\n";
  }
  text += describe_false_alarms(spec) + "\n";
  if (inferred.runs_needed > 0) {
    text +=
        fmt::format("That is too few runs for a budget of {:g}%, which needs about {}. {}\n",
                    100 * options.false_alarms, inferred.runs_needed,
                    enforced > 0 ? "What is best supported is enforced."
                                 : "No line is supported well enough yet, so check with --strict.");
  }
  return text;
}

void note_disagreements(const Evidence& evidence) {
  constexpr size_t max_shown = 8;
  if (const auto moved = evidence.builds().moved_files(); !moved.empty()) {
    note(fmt::format("note: builds of one program have {} in other folders, such as {} for {}; "
                     "each was taken for one file",
                     count_of(moved.size(), "source file"),
                     printable(display_path(moved.begin()->first)),
                     printable(display_path(moved.begin()->second))));
  }
  const std::vector<std::string> all = disagreements_in(evidence);
  if (all.empty()) {
    return;
  }
  std::string text = fmt::format("note: the traces are of builds that disagree on {}; each part "
                                 "was learned from the runs that have it",
                                 count_of(all.size(), "function"));
  for (size_t i = 0; i < std::min(all.size(), max_shown); ++i) {
    text += "\n  " + printable(all[i]);
  }
  note(text + (all.size() > max_shown ? "\n  ..." : ""));
}

/// Failing tests may come from faulty code, whose behaviour must not replace a spec. If there is no
/// spec yet, nothing can be lost.
void weigh_failure(const ExitStatus& status, const Evidence& evidence, const Spec& old,
                   bool may_crash) {
  if (old.runs > 0 && !status.succeeded()) {
    throw Error("{}: it was left as it is, since the command {} after {}; to learn from those, use "
                "'tacit run' and 'tacit infer'",
                old.path, status.describe(), count_of(evidence.runs_read(), "run"));
  }
  const std::vector<Run> unusual = evidence.unusual_runs();
  if (const auto crash = std::ranges::find_if(unusual, &Run::crashed);
      old.runs > 0 && !may_crash && crash != unusual.end()) {
    throw Error("{}: it was left as it is, since {} crashed with {}; if the tests expect that, "
                "pass --allow-crashes",
                old.path, printable(title_of(*crash)), signal_name(crash->code));
  }
  if (!status.succeeded()) {
    note(fmt::format("note: the command {}; what it did was learned from all the same",
                     status.describe()));
  }
}

void note_limits(const Inferred& inferred, const Evidence& evidence) {
  if (inferred.thinned_points > 0) {
    note(fmt::format("note: {} had too many distinct samples for learned rules and derived values",
                     count_of(inferred.thinned_points, "point")));
  }
  if (inferred.wide_points > 0) {
    note(fmt::format(
        "note: {} had too many variables to try every equation, rule and condition among them",
        count_of(inferred.wide_points, "point")));
  }
  if (inferred.crowded_points > 0) {
    note(fmt::format(
        "note: {} had so many candidates that only the best supported were kept (--all)",
        count_of(inferred.crowded_points, "point")));
  }
  if (!evidence.unsteady().empty()) {
    note(fmt::format(
        "note: {} differed between runs of one command and input; the spec lists each as unsteady",
        count_of(evidence.unsteady().size(), "variable")));
  }
}

/// `learn` leaves no traces for `review` to take its evidence from.
void keep_for_review(const InferOptions& options, const Evidence& evidence) {
  try {
    review::keep_samples(options.output, evidence, options.all);
  } catch (const Error& error) {
    note(fmt::format("note: no samples were kept for 'tacit review': {}", error.what()));
  }
}

} // namespace

int infer_command(const InferOptions& options, const Words& command) {
  SpecOutput output(options.output);
  Spec old = output.read();
  Evidence evidence(options.all, focus_of(options));
  Spec kept = old;
  std::erase_if(kept.invariants, [](const Invariant& line) { return !line.is_kept(); });
  Checker checker(kept, /*strict=*/true);
  const ExitStatus status =
      gather_evidence(options, command, evidence, kept.invariants.empty() ? nullptr : &checker);
  if (!command.empty()) {
    weigh_failure(status, evidence, old, options.allow_crashes);
  }
  const Spec previous = old;
  const auto read_again = [&] { return old = output.lock_and_read(); };
  Inferred inferred = [&] {
    Progress progress;
    return infer(
        evidence,
        {options.false_alarms, options.all, std::bind_front(&Progress::show, &progress), &previous},
        read_again);
  }();

  const std::string text = output.write(inferred);
  if (!command.empty() && output.is_stored()) {
    keep_for_review(options, evidence);
  }
  if (options.diff && !old.path.empty()) {
    write_output(print_changes(changes_between(old, parse_spec(text, options.output))));
  }
  if (!kept.invariants.empty()) {
    note_refuted(checker, kept, parse_spec(text, options.output));
  }
  note_unusual_runs(evidence.unusual_runs());
  note_limits(inferred, evidence);
  note_disagreements(evidence);
  write_output(summary_of(inferred, evidence, options));
  return 0;
}

} // namespace tacit::cli
