// A report for programs to read: tacit's own JSON, and SARIF 2.1.0 for code-scanning tools.
#include "spec/file/json.h"
#include "base/json_text.h"
#include "base/text.h"
#include "checker/report/report.h"
#include "spec/expr/printer.h"

#include <fmt/core.h>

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

std::string uri_of(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool is_safe = std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                         std::string_view("/._-~").find(c) != std::string_view::npos;
    uri += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

json::array sarif_locations(const std::string& path, size_t line) {
  const json::object location{{"artifactLocation", json::object{{"uri", uri_of(path)}}},
                              {"region", json::object{{"startLine", line}}}};
  return json::array(1, json::object{{"physicalLocation", location}});
}

/// What went unchecked is said of the run of the tool, so that it raises no alerts.
json::object sarif_invocation(const Report& report) {
  json::array notifications;
  const auto notify = [&](const std::string& text, bool is_loss, size_t line) {
    notifications.push_back(json::object{{"level", is_loss ? "warning" : "note"},
                                         {"message", json::object{{"text", text}}},
                                         {"locations", sarif_locations(report.spec->path, line)}});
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
      notify(run.run.name + " is incomplete: " + run.run.incomplete, true, 1);
    }
  }
  return {{"executionSuccessful", report.outcome.status != Outcome::unchecked},
          {"toolExecutionNotifications", std::move(notifications)}};
}

json::object sarif_result(const Report& report, const RunReport& run, const Violation& violation) {
  const Invariant& invariant = report.spec->invariants[violation.line];
  const bool has_source = !violation.file.empty() && violation.source_line > 0;
  const std::string text = print_claim(report, violation, {}) + "\n" + print_sample(violation, {});
  return {{"ruleId", "violation"},
          {"level", "error"},
          {"message", json::object{{"text", text + "  in run " + run.run.name}}},
          {"partialFingerprints", json::object{{"invariant/v1", invariant.id()}}},
          {"locations", has_source ? sarif_locations(violation.file, violation.source_line)
                                   : sarif_locations(report.spec->path, invariant.line)}};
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
      {"observed_broken", report.observed_broken()},
      {"expected_false_alarms",
       rate ? json::value(rate->estimate * static_cast<double>(report.runs.size())) : nullptr},
      {"stale", std::move(stale)},
      {"untested", std::move(untested)},
      {"losses", std::move(losses)},
      {"runs", std::move(runs)}});
}

std::string print_report_as_sarif(const Report& report) {
  json::array results;
  std::set<size_t> reported;
  for (const RunReport& run : report.runs) {
    if (!run.violations.empty() && reported.insert(run.violations[0].line).second) {
      results.push_back(sarif_result(report, run, run.violations[0]));
    }
    if (run.run.crashed()) {
      results.push_back(json::object{
          {"ruleId", "crash"},
          {"level", "error"},
          {"message",
           json::object{{"text", run.run.name + " crashed with " + signal_name(run.run.code)}}},
          {"locations", sarif_locations(report.spec->path, 1)}});
    }
  }
  const json::object tool{
      {"driver",
       json::object{
           {"name", "tacit"},
           {"rules",
            json::array{json::object{{"id", "violation"},
                                     {"shortDescription",
                                      json::object{{"text", "A run broke an invariant."}}}},
                        json::object{{"id", "crash"},
                                     {"shortDescription",
                                      json::object{{"text", "A run died of a fault."}}}}}}}}};
  return json_text(json::object{
      {"version", "2.1.0"},
      {"runs",
       json::array(1, json::object{{"tool", tool},
                                   {"invocations", json::array(1, sarif_invocation(report))},
                                   {"results", std::move(results)}})}});
}

} // namespace tacit::checker
