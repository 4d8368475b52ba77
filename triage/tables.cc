#include "triage/tables.h"

#include "base/json_text.h"
#include "base/text.h"
#include "spec/expr/printer.h"
#include "spec/file/spec_file.h"

#include <boost/json/value.hpp>
#include <fmt/format.h>

namespace tacit::triage {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

namespace json = boost::json;

double share(size_t some, size_t all) {
  return all == 0 ? 0 : static_cast<double>(some) / static_cast<double>(all);
}

struct Scores {
  double precision;
  double recall;
  double accuracy;
  double balanced_accuracy;

  explicit Scores(const Confusion& counts)
      : precision(share(counts.caught, counts.caught + counts.false_alarms)),
        recall(share(counts.caught, counts.caught + counts.missed)),
        accuracy(share(counts.caught + counts.passed,
                       counts.caught + counts.passed + counts.missed + counts.false_alarms)),
        balanced_accuracy((recall + share(counts.passed, counts.passed + counts.false_alarms)) /
                          2) {}

  [[nodiscard]] std::string row(std::string_view title) const {
    return fmt::format("  {:<20}{:>9.2f}{:>8.2f}{:>10.2f}{:>19.2f}\n", title, precision, recall,
                       accuracy, balanced_accuracy);
  }
  [[nodiscard]] json::object object() const {
    return {{"precision", precision},
            {"recall", recall},
            {"accuracy", accuracy},
            {"balanced_accuracy", balanced_accuracy}};
  }
};

Scores if_everything_passes(const Explanation& explanation) {
  return Scores({.missed = explanation.failing, .passed = explanation.passing});
}

struct Totals {
  double covered = 0;
  size_t boundaries = 0;
  size_t all_boundaries = 0;

  explicit Totals(const Survey& survey) {
    for (const Adequacy& each : survey.variables) {
      covered += each.covered / static_cast<double>(survey.variables.size());
      boundaries += static_cast<size_t>(each.boundaries);
      all_boundaries += static_cast<size_t>(each.all_boundaries());
    }
  }
};

template <typename T>
std::span<const T> first(const std::vector<T>& all, size_t most) {
  return std::span(all).first(std::min(all.size(), most));
}

std::string and_more(size_t all, size_t most, std::string_view noun) {
  return all > most ? fmt::format("  and {} (--top)\n", count_of(all - most, noun)) : "";
}

std::string title_of(const Run& run) {
  const std::string command = run.test.empty() ? join(run.command, " ") : run.test;
  return printable(command.empty() ? run.name : fmt::format("{} ({})", command, run.name));
}

json::object json_of(const Run& run) {
  return {{"name", run.name},
          {"test", run.test},
          {"command", json::array(run.command.begin(), run.command.end())}};
}

} // namespace

std::string print_text(const Survey& survey, size_t most) {
  std::string text = "Runs, the most surprising first:\n";
  for (const RankedRun& each : first(survey.runs, most)) {
    text += fmt::format("{:6.1f}  {}\n", each.surprise, title_of(each.run));
    std::ranges::for_each(each.reasons, [&](const std::string& reason) {
      text += fmt::format("          {}\n", reason);
    });
  }
  const Totals totals(survey);
  text += and_more(survey.runs.size(), most, "more run") +
          fmt::format("\nThey cover {:.0f}% of the learned range of the average variable, and "
                      "reach {} of {} boundaries.\n",
                      100 * totals.covered, with_commas(totals.boundaries),
                      with_commas(totals.all_boundaries));
  for (const Adequacy& each : first(survey.variables, most)) {
    text += each.covered < 1
                ? fmt::format("{:5.0f}%  {}: {}, from {} to {}\n", 100 * each.covered,
                              printable(each.place), each.variable, each.least, each.greatest)
                : "";
  }
  return text;
}

std::string print_json(const Survey& survey) {
  json::array runs;
  for (const RankedRun& each : survey.runs) {
    runs.emplace_back(json_of(each.run))
        .as_object()
        .insert({{"surprise", each.surprise},
                 {"reasons", json::array(each.reasons.begin(), each.reasons.end())}});
  }
  json::array variables;
  for (const Adequacy& each : survey.variables) {
    variables.push_back(json::object{{"place", each.place},
                                     {"variable", each.variable},
                                     {"least", each.least},
                                     {"greatest", each.greatest},
                                     {"covered", each.covered},
                                     {"boundaries", each.boundaries},
                                     {"all_boundaries", each.all_boundaries()}});
  }
  const Totals totals(survey);
  return json_text(json::object{{"version", 1},
                                {"covered", totals.covered},
                                {"boundaries", totals.boundaries},
                                {"all_boundaries", totals.all_boundaries},
                                {"runs", std::move(runs)},
                                {"variables", std::move(variables)}});
}

std::string print_summary(const Reduction& reduction) {
  return fmt::format(
      "{} of {}. Their spec implies {} of the {}, and the other runs refute {} of its lines.",
      reduction.runs.size(), count_of(reduction.all_runs, "run"), reduction.recovered,
      count_of(reduction.enforced, "enforced invariant"), reduction.refuted);
}

std::string print_json(const Reduction& reduction) {
  json::array runs;
  std::ranges::for_each(reduction.runs, [&](const Run& run) { runs.push_back(json_of(run)); });
  return json_text(json::object{{"version", 1},
                                {"all_runs", reduction.all_runs},
                                {"enforced", reduction.enforced},
                                {"recovered", reduction.recovered},
                                {"refuted", reduction.refuted},
                                {"runs", std::move(runs)}});
}

std::string print_text(const Explanation& explanation, size_t most) {
  std::string text = explanation.separators.empty()
                         ? "No invariant of the passing runs is broken by a failing one.\n"
                         : "";
  for (const Separator& each : first(explanation.separators, most)) {
    text += fmt::format("{}{}\n  broken in {} of {}, and held in {} of {} passing; {}\n",
                        each.location, describe_claim(each.line, each.place), each.failing,
                        count_of(explanation.failing, "failing run"), each.line.runs,
                        explanation.passing, each.values);
  }
  text += and_more(explanation.separators.size(), most, "more invariant");
  text += explanation.suspects.empty() ? "" : "\nFunctions, the most suspect first:\n";
  for (const Suspect& each : first(explanation.suspects, std::min<size_t>(most, 5))) {
    text += fmt::format("  {}: {}\n", printable(each.function), printable(each.reason));
  }
  if (explanation.predictions.empty()) {
    return text;
  }
  text += "\nProbability of failure:\n";
  for (const auto& [run, probability] : explanation.predictions) {
    text += fmt::format("{:6.2f}  {}\n", probability, title_of(run));
  }
  text +=
      fmt::format("\n{:<22}precision  recall  accuracy  balanced accuracy\n", "Cross-validated:");
  return text +
         (explanation.validation
              ? Scores(*explanation.validation).row("this classifier")
              : "  this classifier     needs two runs of each label to be measured\n") +
         if_everything_passes(explanation).row("everything passes");
}

std::string print_json(const Explanation& explanation) {
  json::array invariants;
  for (const Separator& each : explanation.separators) {
    invariants.push_back(json::object{{"id", each.line.id()},
                                      {"function", function_name(each.place.owner)},
                                      {"point", each.place.point()},
                                      {"text", print(each.line.expr)},
                                      {"score", each.score},
                                      {"failing", each.failing},
                                      {"passing", each.line.runs},
                                      {"values", each.values}});
  }
  json::array functions;
  for (const Suspect& each : explanation.suspects) {
    functions.push_back(
        json::object{{"function", each.function}, {"reason", each.reason}, {"score", each.score}});
  }
  json::array runs;
  for (const auto& [run, probability] : explanation.predictions) {
    runs.emplace_back(json_of(run)).as_object()["probability"] = probability;
  }
  return json_text(json::object{
      {"version", 1},
      {"passing", explanation.passing},
      {"failing", explanation.failing},
      {"classifier",
       explanation.validation ? json::value(Scores(*explanation.validation).object()) : nullptr},
      {"everything_passes", if_everything_passes(explanation).object()},
      {"invariants", std::move(invariants)},
      {"functions", std::move(functions)},
      {"runs", std::move(runs)}});
}

} // namespace tacit::triage
