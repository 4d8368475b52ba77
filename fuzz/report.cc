// What a search for differences found, for people and as JSON.
#include "compare/report/report.h"
#include "base/json_text.h"
#include "base/text.h"
#include "fuzz/differential.h"

#include <fmt/core.h>

namespace tacit::fuzz {

using namespace base;

namespace json = boost::json;

std::string print_input(std::string_view input) {
  constexpr size_t shown = 120;
  return quote(input.substr(0, shown)) +
         (input.size() > shown ? fmt::format("... ({})", count_of(input.size(), "byte")) : "");
}

std::string print_failures(const std::vector<Failure>& failures) {
  std::string text;
  for (const auto& [ending, input, file] : failures) {
    text += fmt::format("note: the program {} on {}, which is in {}\n", ending, print_input(input),
                        printable(file));
  }
  return text;
}

std::string print_differences(const Differences& found) {
  std::string text;
  for (const Witness& each : found.witnesses) {
    text += fmt::format("{}  the input is in {}\n\n", compare::print_in_full(each.finding),
                        printable(each.file));
  }
  text += print_failures(found.failures);
  if (found.unsteady > 0) {
    text += fmt::format("note: left out {} on which one version varies from run to run\n",
                        count_of(found.unsteady, "input"));
  }
  if (!found.compares_files) {
    text += "note: the files that the program writes vary from run to run, and were not compared\n";
  }
  if (found.calls_compared) {
    text += fmt::format("note: what its calls return was compared on {}\n",
                        count_of(*found.calls_compared, "input"));
  }
  const std::string verdict = !found.witnesses.empty()
                                  ? count_of(found.witnesses.size(), "difference")
                              : found.incomplete.empty() ? "no difference"
                                                         : "no verdict";
  return text + fmt::format("{} tried in {:.0f} s: {}.\n", count_of(found.tried, "input"),
                            found.seconds, verdict);
}

std::string print_differences_as_json(const Differences& found) {
  const auto json_of = [](const Behaviour& each) {
    return json::object{{"ending", each.describe_ending()}, {"output", each.output}};
  };
  json::array findings;
  for (const Witness& each : found.witnesses) {
    json::object finding = compare::json_of(each.finding, {});
    finding.insert({{"input", each.input},
                    {"input_file", each.file},
                    {"old", json_of(each.was)},
                    {"new", json_of(each.now)},
                    {"seconds", each.seconds}});
    findings.push_back(std::move(finding));
  }
  json::array failures;
  for (const auto& [ending, input, file] : found.failures) {
    failures.push_back(json::object{{"ending", ending}, {"input", input}, {"input_file", file}});
  }
  return json_text(json::object{{"version", 1},
                                {"tried", found.tried},
                                {"unsteady", found.unsteady},
                                {"calls_compared", found.calls_compared.value_or(0)},
                                {"incomplete", found.incomplete},
                                {"findings", std::move(findings)},
                                {"failures", std::move(failures)}});
}

} // namespace tacit::fuzz
