#include "base/text.h"
#include "checker/report/report.h"
#include "spec/file/laws.h"
#include "spec/file/spec_file.h"
#include "trace/model/title.h"

#include <fmt/core.h>
#include <set>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_listed = 10;

std::string painted(std::string_view text, std::string_view code, TextStyle style) {
  return style.colour ? fmt::format("\x1b[{}m{}\x1b[0m", code, text) : std::string(text);
}

/// Runs that begin to go wrong in the same way are reported together.
std::string print_group(const Report& report, const std::vector<const RunReport*>& runs,
                        TextStyle style) {
  const RunReport& first = *runs[0];
  const std::string text = print_violations(report, first, style);
  const std::string others =
      runs.size() > 1 ? fmt::format(", and in {} like it", count_of(runs.size() - 1, "more run"))
                      : "";
  if (first.run.crashed()) {
    return text + fmt::format("{}: {} with {}{}\n", printable(title_of(first.run)),
                              painted("crashed", "1;31", style), signal_name(first.run.code),
                              others);
  }
  return text + fmt::format("  in run {}{}\n", printable(title_of(first.run)), others);
}

std::string print_failures(const Report& report, TextStyle style) {
  std::vector<std::vector<const RunReport*>> groups;
  std::map<std::tuple<size_t, Place, bool>, size_t> numbers;
  for (const RunReport& run : report.runs) {
    if (run.verdict() == Verdict::pass) {
      continue;
    }
    const Violation first =
        run.violations.empty() ? Violation{.line = SIZE_MAX} : run.violations[0];
    const size_t number =
        style.verbose
            ? groups.size()
            : numbers.try_emplace({first.line, first.place, run.run.crashed()}, groups.size())
                  .first->second;
    groups.resize(std::max(groups.size(), number + 1));
    groups[number].push_back(&run);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });
  std::string text;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (i == max_listed && !style.verbose) {
      return text + fmt::format("note: runs went wrong in {} (--verbose)\n",
                                count_of(groups.size() - i, "more way"));
    }
    text += print_group(report, groups[i], style);
  }
  return text;
}

std::string print_list(const std::vector<std::string>& notes, std::string_view noun,
                       TextStyle style) {
  const size_t shown = style.verbose ? notes.size() : std::min(notes.size(), max_listed / 2);
  std::string text;
  for (size_t i = 0; i < shown; ++i) {
    text += notes[i] + "\n";
  }
  return text + (shown < notes.size() ? fmt::format("note: and {} (--verbose)\n",
                                                    count_of(notes.size() - shown, noun))
                                      : "");
}

std::string print_notes(const Report& report, TextStyle style) {
  const Spec& spec = *report.spec;
  std::set<size_t> excused;
  for (const StaleLine& line : report.stale) {
    excused.insert(line.index);
  }
  for (const Untested& line : report.untested) {
    if (line.is_loss) {
      excused.insert(line.line);
    }
  }
  std::map<std::string, bool> reached;
  for (size_t i = 0; i < spec.invariants.size(); ++i) {
    if (const Place& place = spec.invariants[i].place; is_in_function(place.kind)) {
      reached[printable(function_name(place.owner))] |=
          report.lines[i].is_reached || excused.contains(i);
    }
  }
  std::string text = print_gaps(report, style);
  std::vector<std::string> absent;
  for (const auto& [name, is_reached] : reached) {
    if (!is_reached) {
      absent.push_back(name);
    }
  }
  if (const size_t count = absent.size(); count > 0) {
    absent.resize(style.verbose ? count : std::min(count, max_listed / 2));
    text += fmt::format("note: {} of the spec did not run, or no longer exist{}: {}{}\n",
                        count_of(count, "function"), count == 1 ? "s" : "", join(absent, ", "),
                        absent.size() < count ? ", ..." : "");
  }
  std::vector<std::string> incomplete;
  for (const RunReport& run : report.runs) {
    if (!run.run.incomplete.empty()) {
      incomplete.push_back(fmt::format("note: {} is incomplete: {}", printable(title_of(run.run)),
                                       printable(run.run.incomplete)));
    } else if (run.run.was_killed()) {
      incomplete.push_back(fmt::format("note: {} was killed by {}, and was checked up to then",
                                       printable(title_of(run.run)), signal_name(run.run.code)));
    } else if (run.run.died_as_expected()) {
      incomplete.push_back(fmt::format("note: {} died of {}; whatever started it expected that",
                                       printable(title_of(run.run)), signal_name(run.run.code)));
    }
  }
  text += print_list(incomplete, "more such run", style);
  if (report.observed_broken() > 0) {
    text += fmt::format("note: {} that only had been observed broke (--strict)\n",
                        count_of(report.observed_broken(), "invariant"));
  }
  return text;
}

} // namespace

std::string describe(const Untested& line) {
  if (!line.is_loss) {
    return "no sample tested this line: " + line.cause;
  }
  return fmt::format("not tested on {}: {}",
                     line.samples == 0 ? "some calls" : count_of(line.samples, "call"), line.cause);
}

std::string describe(const Loss& loss) {
  return fmt::format("{}{} went unchecked: {}",
                     loss.calls == 0 ? "some calls" : count_of(loss.calls, "call"),
                     loss.signature.empty() ? "" : " of " + loss.signature, loss.cause);
}

std::string print_gaps(const Report& report, TextStyle style) {
  const Spec& spec = *report.spec;
  const auto note_on = [&](size_t index, const std::string& text) {
    return fmt::format("{}:{}: note: {}", spec.path, spec.invariants[index].line, printable(text));
  };
  std::vector<std::string> stale;
  stale.reserve(report.stale.size());
  for (const auto& [index, cause] : report.stale) {
    stale.push_back(
        note_on(index, "stale " + spec.invariants[index].place.describe() + ": " + cause));
  }
  // That an inferred line was not reached is no news, and the summary counts those.
  std::vector<std::string> untested;
  for (const Untested& line : report.untested) {
    if (line.is_loss || style.verbose || spec.invariants[line.line].written ||
        spec.invariants[line.line].accepted) {
      untested.push_back(note_on(line.line, describe(line)));
    }
  }
  std::vector<std::string> losses;
  losses.reserve(report.losses.size());
  for (const Loss& loss : report.losses) {
    losses.push_back("note: " + printable(describe(loss)));
  }
  return print_list(stale, "more stale line", style) +
         print_list(untested, "more untested line", style) +
         print_list(losses, "more such note", style);
}

std::string print_claim(const Report& report, const Violation& violation, TextStyle style) {
  return painted("violated", "1;31", style) + " " +
         describe_claim(report.spec->invariants[violation.line], violation.place);
}

std::string print_headline(const Report& report, const Violation& violation, TextStyle style) {
  const std::string location =
      violation.file.empty()
          ? fmt::format("{}:{}:", report.spec->path, report.spec->invariants[violation.line].line)
          : fmt::format("{}:{}:", printable(violation.file), violation.source_line);
  return painted(location, "1", style) + " " + print_claim(report, violation, style);
}

std::string print_sample(const Violation& violation, TextStyle style) {
  std::string context = violation.place.kind != PointKind::table && violation.call != 0
                            ? fmt::format("call {}", violation.call)
                            : "";
  for (size_t i = 0; i < violation.callers.size() && (style.verbose || i < 3); ++i) {
    context += ", from " + printable(violation.callers[i]);
  }
  return fmt::format("  {}{}\n", print_values(violation.values),
                     context.empty() ? "" : " (" + context + ")");
}

std::string print_violation(const Report& report, const Violation& violation, TextStyle style) {
  return print_headline(report, violation, style) + "\n" + print_sample(violation, style);
}

std::string print_violations(const Report& report, const RunReport& run, TextStyle style) {
  const size_t shown =
      style.verbose ? run.violations.size() : std::min<size_t>(1, run.violations.size());
  std::string text;
  for (const Violation& violation : std::span(run.violations).first(shown)) {
    text += print_violation(report, violation, style) + "  " +
            describe_evidence(*report.spec, report.spec->invariants[violation.line]);
    if (const size_t more = run.violations.size() - shown; more > 0) {
      text += fmt::format("; {} later in this run (--verbose)", count_of(more, "more violation"));
    }
    text += "\n";
  }
  return text;
}

std::string print_report(const Report& report, TextStyle style) {
  std::string text = print_failures(report, style) + print_notes(report, style);
  const size_t violating = report.runs_with(Verdict::violation);
  text += fmt::format("{}: {} passed", count_of(report.runs.size(), "run"),
                      report.runs_with(Verdict::pass));
  text += violating > 0 ? fmt::format(", {} violated the spec", violating) : "";
  text += report.runs_with(Verdict::crash) > 0
              ? fmt::format(", {} crashed", report.runs_with(Verdict::crash))
              : "";
  text +=
      fmt::format(". {} of {} {} exercised.\n", with_commas(report.exercised()),
                  count_of(report.due(), "enforced invariant"), report.due() == 1 ? "was" : "were");
  if (report.exercised() < report.due() && !style.verbose) {
    text.insert(text.size() - 1, " --verbose names the others.");
  }
  if (const size_t laws = count_laws(*report.spec); laws > 0) {
    text += fmt::format("Not tested: {}, which 'tacit fuzz --api --spec' tests.\n",
                        count_of(laws, "law"));
  }
  if (const std::optional<FalseAlarms>& rate = report.spec->false_alarms;
      rate && !report.strict && (violating > 0 || report.runs.size() > 1)) {
    const auto runs = static_cast<double>(report.runs.size());
    text += fmt::format("On new inputs, a correct program would raise about {:.2f} false alarms in "
                        "as many runs (at most {:.2f}).\n",
                        runs * rate->estimate, runs * rate->upper);
  }
  text +=
      report.reached.functions > 0 ? "The runs reached " + report.reached.describe() + ".\n" : "";
  text +=
      report.outcome.status == Outcome::held ? "Accepted: " + report.outcome.reason + ".\n" : "";
  return text;
}

} // namespace tacit::checker
