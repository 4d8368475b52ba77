// A report for programs to read: tacit's own JSON, and SARIF 2.1.0 for code-scanning tools.
#include "spec/file/json.h"
#include "base/json_text.h"
#include "base/text.h"
#include "checker/report/report.h"
#include "checker/report/sarif.h"
#include "spec/expr/printer.h"
#include "spec/file/laws.h"
#include "trace/model/title.h"

#include <set>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

namespace json = boost::json;

json::object describe(const Invariant& invariant, const Place& place) {
  return {{"id", invariant.id()},          {"function", function_name(place.owner)},
          {"signature", place.owner},      {"point", place.point()},
          {"text", print(invariant.expr)}, {"spec_line", invariant.line}};
}

json::object describe(const Report& report, const Violation& violation) {
  const Invariant& invariant = report.spec->invariants[violation.line];
  json::object values;
  for (const auto& [name, value] : violation.values) {
    values[name] = value;
  }
  json::object result = describe(invariant, violation.place);
  result.insert({{"stated_on", invariant.place.owner},
                 {"file", violation.file},
                 {"line", violation.source_line},
                 {"call", violation.call},
                 {"count", violation.count},
                 {"values", values},
                 {"callers", json::array(violation.callers.begin(), violation.callers.end())},
                 {"runs", invariant.runs},
                 {"samples", invariant.samples}});
  return result;
}

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
  case Verdict::pass:
    return "pass";
  case Verdict::violation:
    return "violation";
  case Verdict::crash:
    return "crash";
  }
  return "";
}

/// What went unchecked is said of the run of the tool, so that it raises no alerts.
std::vector<Sarif::Entry> list_gaps(const Report& report) {
  std::vector<Sarif::Entry> gaps;
  const auto notify = [&](const std::string& text, bool is_loss, size_t line) {
    gaps.push_back(
        {"", is_loss ? "warning" : "note", text, report.spec->path, static_cast<int>(line)});
  };
  for (const auto& [index, cause] : report.stale) {
    notify("stale: " + cause, false, report.spec->invariants[index].line);
  }
  for (const Untested& each : report.untested) {
    notify(checker::describe(each), each.is_loss, report.spec->invariants[each.line].line);
  }
  for (const Loss& loss : report.losses) {
    notify(checker::describe(loss), true, 1);
  }
  for (const RunReport& run : report.runs) {
    if (!run.run.incomplete.empty()) {
      notify(title_of(run.run) + " is incomplete: " + run.run.incomplete, true, 1);
    }
  }
  return gaps;
}

Sarif::Entry sarif_result(const Report& report, const RunReport& run, const Violation& violation) {
  const Invariant& invariant = report.spec->invariants[violation.line];
  const bool has_source = !violation.file.empty() && violation.source_line > 0;
  return {"violation",
          "error",
          print_claim(report, violation, {}) + "\n" + print_sample(violation, {}) + "  in run " +
              title_of(run.run),
          has_source ? violation.file : report.spec->path,
          has_source ? violation.source_line : static_cast<int>(invariant.line),
          invariant.id()};
}

} // namespace

std::string print_report_as_json(const Report& report) {
  json::array runs;
  for (const RunReport& run : report.runs) {
    json::array violations;
    for (const Violation& violation : run.violations) {
      violations.push_back(describe(report, violation));
    }
    runs.push_back(json::object{
        {"name", run.run.name},
        {"verdict", name_of(run.verdict())},
        {"test", run.run.test},
        {"command", json::array(run.run.command.begin(), run.run.command.end())},
        {"signal", run.run.crashed() ? json::value(signal_name(run.run.code)) : nullptr},
        {"complete", run.run.incomplete.empty()},
        {"violations", std::move(violations)}});
  }
  json::array stale;
  for (const auto& [index, cause] : report.stale) {
    json::object line =
        describe(report.spec->invariants[index], report.spec->invariants[index].place);
    line["cause"] = cause;
    stale.push_back(std::move(line));
  }
  json::array untested;
  for (const Untested& each : report.untested) {
    const Invariant& invariant = report.spec->invariants[each.line];
    json::object line = describe(invariant, invariant.place);
    line.insert({{"cause", each.cause},
                 {"samples", each.samples},
                 {"exercised", report.lines[each.line].runs > 0}});
    untested.push_back(std::move(line));
  }
  json::array losses;
  for (const Loss& loss : report.losses) {
    losses.push_back(
        json::object{{"function", loss.signature}, {"cause", loss.cause}, {"calls", loss.calls}});
  }
  const std::optional<FalseAlarms>& rate = report.spec->false_alarms;
  return json_text(json::object{
      {"version", 1},
      {"outcome", json::object{{"status", static_cast<int>(report.outcome.status)},
                               {"reason", report.outcome.reason}}},
      {"strict", report.strict},
      {"reached", json_of(report.reached)},
      {"spec", provenance_of(*report.spec)},
      {"enforced", report.due()},
      {"exercised", report.exercised()},
      {"untested_laws", count_laws(*report.spec)},
      {"observed_broken", report.observed_broken()},
      {"expected_false_alarms",
       rate ? json::value(rate->estimate * static_cast<double>(report.runs.size())) : nullptr},
      {"stale", std::move(stale)},
      {"untested", std::move(untested)},
      {"losses", std::move(losses)},
      {"runs", std::move(runs)}});
}

std::string print_report_as_sarif(const Report& report) {
  Sarif log{
      .rules = {{"violation", "A run broke an invariant.",
                 "Mend the code, or learn the spec again if the change is intended."},
                {"crash", "A run died of a fault.", "Run it under a debugger or a sanitizer."}},
      .notifications = list_gaps(report),
      .failure = report.outcome.status == Outcome::unchecked ? report.outcome.reason : ""};
  if (report.outcome.status == Outcome::command_failed) {
    log.notifications.push_back({.level = "error", .text = report.outcome.reason});
  }
  for (std::set<size_t> reported; const RunReport& run : report.runs) {
    for (const Violation& violation : run.violations) {
      if (reported.insert(violation.line).second) {
        log.results.push_back(sarif_result(report, run, violation));
      }
    }
    if (run.run.crashed()) {
      log.results.push_back({"crash", "error",
                             title_of(run.run) + " crashed with " + signal_name(run.run.code),
                             report.spec->path, 1, title_of(run.run)});
    }
  }
  return print_sarif(log);
}

} // namespace tacit::checker
