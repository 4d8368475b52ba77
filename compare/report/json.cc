// A report for programs to read: tacit's own JSON, and SARIF.
#include "base/json_text.h"
#include "base/text.h"
#include "checker/report/sarif.h"
#include "compare/report/report.h"

#include <fmt/core.h>

namespace tacit::compare {

using namespace base;
using namespace checker;

namespace {

namespace json = boost::json;

json::array array_of(const std::vector<std::string>& texts) {
  return json::array(texts.begin(), texts.end()); // NOLINT(modernize-return-braced-init-list)
}

json::object json_of(const Example& example) {
  json::array changes;
  for (const Change& change : example.changes) {
    changes.push_back(
        json::object{{"name", change.name}, {"now", change.now}, {"was", change.was}});
  }
  json::object inputs;
  for (const auto& [name, value] : example.inputs) {
    inputs[name] = value;
  }
  return {{"function", example.function},  {"file", example.file},
          {"line", example.line},          {"what", example.what},
          {"changes", std::move(changes)}, {"inputs", std::move(inputs)}};
}

} // namespace

json::object json_of(const Finding& finding, const Report& report) {
  json::object result = json_of(finding.cause);
  result.insert({{"outward", finding.reach == Reach::outward},
                 {"fails", report.fails_on(finding)},
                 {"accepted", finding.is_accepted},
                 {"edited", finding.is_edited == true},
                 {"runs", array_of(finding.runs)},
                 {"spread", array_of(finding.spread)},
                 {"suspects", array_of(finding.suspects)},
                 {"edited_data", array_of(finding.edited_data)},
                 {"effect", finding.effect ? json::value(json_of(*finding.effect)) : nullptr},
                 {"ending", finding.ending}});
  if (const std::optional<GeneratedTest>& test = finding.test) {
    result["test"] = json::object{{"file", test->is_kept ? json::value(test->file) : nullptr},
                                  {"calls", test->calls},
                                  {"source", test->source},
                                  {"updated_source", test->updated_source}};
  }
  return result;
}

std::string print_report_as_json(const Report& report) {
  json::array findings;
  for (const Finding& finding : report.comparison.findings) {
    findings.push_back(json_of(finding, report));
  }
  json::array untested;
  for (const Untested& each : report.comparison.untested) {
    untested.push_back(json::object{{"function", each.function},
                                    {"file", each.file},
                                    {"line", each.line},
                                    {"reached", each.was_reached}});
  }
  json::array broken;
  for (const BrokenLine& each : report.broken_lines) {
    broken.push_back(json::object{{"file", each.file}, {"line", each.line}, {"text", each.text}});
  }
  return json_text(json::object{
      {"version", 1},
      {"outcome",
       json::object{{"status", report.status()},
                    {"reason", report.error + report.command_failure + report.unseen_edits}}},
      {"base", json::object{{"name", report.base}, {"commit", report.commit}}},
      {"compared", report.comparison.pairs},
      {"findings", std::move(findings)},
      {"broken_lines", std::move(broken)},
      {"untested", std::move(untested)},
      {"new_tests", array_of(report.comparison.new_runs)},
      {"removed_tests", array_of(report.comparison.removed_runs)},
      {"product_files", array_of(report.product_files)},
      {"test_files", array_of(report.test_files)},
      {"notes", array_of(report.notes)}});
}

std::string print_report_as_sarif(const Report& report) {
  const std::string accepting =
      fmt::format("Mend it, or accept it with the trailer '{}: FUNCTION' in a commit's message.",
                  accept_trailer);
  Sarif log{
      .rules = {{"outward-change", "A test could see other behaviour than in the base.", accepting},
                {"inner-change",
                 "A function behaves differently, and nothing outside could see it.", accepting},
                {"broken-line", "Something that held in the base's runs is now broken.",
                 "See whether it was meant to hold."},
                {"untested-change", "No test shows what the change does to this function.",
                 "Write a test that does."}},
      .failure = report.status() == 2 ? report.error + report.unseen_edits : ""};
  for (const Finding& finding : report.comparison.findings) {
    log.results.push_back({finding.reach == Reach::outward ? "outward-change" : "inner-change",
                           report.fails_on(finding) ? "error" : "note",
                           (finding.is_accepted ? "accepted: " : "") + print_claim(finding) + "\n" +
                               print_details(finding),
                           finding.cause.file, finding.cause.line, finding.cause.function});
  }
  if (!report.command_failure.empty()) {
    log.results.push_back({"outward-change", "error", report.command_failure, "", 0, "command"});
  }
  for (const BrokenLine& each : report.broken_lines) {
    log.results.push_back({"broken-line", "note", each.text, each.file, each.line, each.text});
  }
  for (const Untested& each : report.comparison.untested) {
    log.results.push_back(
        {"untested-change", "note", describe(each), each.file, each.line, each.function});
  }
  for (const std::string& note : report.notes) {
    log.notifications.push_back({.level = "note", .text = note});
  }
  return print_sarif(log);
}

} // namespace tacit::compare
