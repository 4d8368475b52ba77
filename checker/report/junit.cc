#include "base/text.h"
#include "checker/report/report.h"
#include "trace/model/title.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

namespace tacit::checker {

using namespace base;

namespace {

std::string xml_text(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    std::string& escaped = lines.emplace_back();
    for (const char c : printable(line)) {
      escaped += c == '<'   ? "&lt;"
                 : c == '>' ? "&gt;"
                 : c == '&' ? "&amp;"
                 : c == '"' ? "&quot;"
                            : std::string(1, c);
    }
  }
  return join(lines, "\n");
}

} // namespace

std::string print_report_as_junit(const Report& report) {
  // A check that could not run, or whose command failed, must not look like an empty success.
  const bool is_in_error =
      is_among(report.outcome.status, {Outcome::unchecked, Outcome::command_failed});
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"tacit\" "
      "tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"0\" timestamp=\"{:%FT%T}\" "
      "hostname=\"localhost\">\n  <properties/>\n",
      report.runs.size() + (is_in_error ? 1 : 0), report.runs_with(Verdict::violation),
      report.runs_with(Verdict::crash) + (is_in_error ? 1 : 0), fmt::gmtime(std::time(nullptr)));
  for (const RunReport& run : report.runs) {
    std::string details;
    for (const Violation& violation : run.violations) {
      details += print_violation(report, violation, {});
    }
    text += fmt::format(R"(  <testcase classname="tacit" name="{}" time="0">)",
                        xml_text(title_of(run.run)));
    if (run.run.crashed()) {
      text += fmt::format(R"(<error type="crash" message="crashed with {}">{}</error>)",
                          signal_name(run.run.code), xml_text(details));
    } else if (!run.violations.empty()) {
      text +=
          fmt::format(R"(<failure type="violation" message="{}">{}</failure>)",
                      xml_text(print_headline(report, run.violations[0], {})), xml_text(details));
    }
    text += "</testcase>\n";
  }
  if (is_in_error) {
    text += fmt::format(
        R"(  <testcase classname="tacit" name="tacit check" time="0"><error type="{}" message="{}"/></testcase>)"
        "\n",
        report.outcome.status == Outcome::unchecked ? "unchecked" : "command",
        xml_text(report.outcome.reason));
  }
  std::string gaps = print_gaps(report, {.verbose = true});
  for (const RunReport& run : report.runs) {
    if (!run.run.incomplete.empty()) {
      gaps += fmt::format("note: {} is incomplete: {}\n", title_of(run.run), run.run.incomplete);
    }
  }
  return text + "  <system-out>" + xml_text(gaps) +
         "</system-out>\n  <system-err/>\n</testsuite>\n";
}

} // namespace tacit::checker
