// A report for people, as plain text or as Markdown. Both are made of the same sections.
#include "base/text.h"
#include "base/files.h"
#include "checker/diff/spec_diff.h"
#include "compare/report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace tacit::compare {

using namespace base;

namespace {

std::string location_of(const std::string& file, int line) {
  return file.empty() ? "" : fmt::format("{}:{}: ", printable(display_path(file)), line);
}

std::string print_changes(const Example& example, size_t room = line_width) {
  std::vector<std::string> parts;
  parts.reserve(example.changes.size());
  for (const Change& change : example.changes) {
    parts.push_back(fmt::format("{} = {}, was {}", change.name, change.now, change.was));
  }
  return list_of(parts, "; ", room);
}

std::string print_runs(const Finding& finding) {
  return printable(finding.runs[0]) +
         (finding.runs.size() > 1 ? ", and in " + count_of(finding.runs.size() - 1, "more run")
                                  : "");
}

std::string print_in_brief(const Finding& finding) {
  const Example& cause = finding.cause;
  if (cause.function.empty()) {
    return fmt::format("{}: {}\n", printable(finding.runs[0]), finding.ending);
  }
  return fmt::format("{}{} {}{}{} ({})\n", location_of(cause.file, cause.line), cause.function,
                     cause.what, cause.changes.empty() ? "" : ": ", print_changes(cause, 0),
                     count_of(finding.runs.size(), "run"));
}

std::string print_test(const GeneratedTest& test) {
  const std::string file = printable(test.file);
  const std::string update =
      test.updated_source.empty() ? ""
      : test.is_kept
          ? fmt::format("  if the change is meant, {}.new is the test that it lacks\n", file)
          : "  if the change is meant, --keep also gives this test with the new values\n";
  return fmt::format("  {} passes on the base, and fails now:\n{}{}",
                     test.is_kept ? file : "this test", indent_source(test.source), update);
}

std::string line_if_any(const std::string& text) {
  return text.empty() ? "" : text + "\n";
}

struct Section {
  std::string title;
  std::string body;
};

class ReportWriter {
public:
  ReportWriter(const Report& report, bool verbose)
      : report_(report), found_(report.comparison), verbose_(verbose) {}

  [[nodiscard]] std::vector<Section> sections() const {
    const auto reaches_out = [](const Finding& each) {
      return !each.is_accepted && each.reach == Reach::outward;
    };
    const bool has_outward = std::ranges::any_of(found_.findings, reaches_out);
    std::vector<Section> all{
        {"", findings(reaches_out, 2) + line_if_any(report_.command_failure) +
                 line_if_any(report_.unseen_edits)},
        {"Inner changes, which nothing outside could see",
         findings([&](const Finding& each) { return !each.is_accepted && !reaches_out(each); },
                  has_outward ? 0 : 1)},
        {"Accepted changes", findings(&Finding::is_accepted, 0)},
        {"Held in the base's runs, and is now broken",
         lines(report_.broken_lines,
               [](const BrokenLine& each) {
                 return location_of(each.file, each.line) + each.text + "\n";
               })},
        {"Tests to write", lines(found_.untested,
                                 [](const Untested& each) {
                                   return location_of(each.file, each.line) + describe(each) + "\n";
                                 })},
        {"",
         runs("new", found_.new_runs) + runs("removed", found_.removed_runs) + roles() + notes()}};
    std::erase_if(all, [](const Section& each) { return each.body.empty(); });
    return all;
  }

  [[nodiscard]] std::string verdict() const {
    const size_t outward = found_.runs_reaching(Reach::outward);
    const size_t inner = found_.runs_reaching(Reach::inner) + found_.runs_reaching(Reach::detour);
    return fmt::format("{} compared with {}: {} changed outwardly{}.",
                       count_of(found_.pairs, "run"), report_.commit.substr(0, 10),
                       outward == 0 ? "none" : with_commas(outward),
                       inner == 0 ? "" : ", and " + with_commas(inner) + " only inside");
  }

  [[nodiscard]] std::string advice() const {
    const auto first =
        std::ranges::find_if(found_.findings, std::bind_front(&Report::fails_on, &report_));
    if (first == found_.findings.end() || first->is_crash) {
      return "";
    }
    return fmt::format(
        "If that is intended, end a commit's message with '{}: {}', or pass --accept.\n",
        accept_trailer, first->cause.function.empty() ? exit_status_name : first->cause.function);
  }

private:
  template <typename Item, typename Print>
  [[nodiscard]] std::string lines(const std::vector<Item>& items, Print print,
                                  size_t most = 3) const {
    most = verbose_ || items.size() == most + 1 ? items.size() : most;
    std::string text;
    for (const Item& item : items | std::views::take(most)) {
      text += print(item);
    }
    return text + (items.size() > most
                       ? fmt::format("and {} more (--verbose)\n", items.size() - most)
                       : "");
  }

  template <typename Test>
  [[nodiscard]] std::string findings(Test test, size_t in_full) const {
    std::vector<Finding> chosen;
    std::ranges::copy_if(found_.findings, std::back_inserter(chosen), test);
    size_t printed = 0;
    return lines(
        chosen,
        [&](const Finding& each) {
          return verbose_ || printed++ < in_full || (each.test && !each.is_accepted)
                     ? print_in_full(each)
                     : print_in_brief(each);
        },
        in_full + 2);
  }

  [[nodiscard]] std::string runs(std::string_view adjective,
                                 const std::vector<std::string>& titles) const {
    return titles.empty()
               ? ""
               : fmt::format("{}: {}\n", count_of(titles.size(), fmt::format("{} test", adjective)),
                             list_of(titles, ", ", verbose_ ? SIZE_MAX : line_width));
  }

  [[nodiscard]] std::string roles() const {
    return !verbose_ ? ""
                     : fmt::format("taken for the product: {}\ntaken for tests: {}\n",
                                   list_of(report_.product_files, ", ", SIZE_MAX),
                                   list_of(report_.test_files, ", ", SIZE_MAX));
  }

  [[nodiscard]] std::string notes() const {
    return lines(
        report_.notes, [](const std::string& note) { return "note: " + note + "\n"; },
        report_.notes.size());
  }

  const Report& report_;
  const Comparison& found_;
  bool verbose_;
};

} // namespace

std::string list_of(const std::vector<std::string>& parts, std::string_view separator,
                    size_t room) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0 && text.size() + parts[i].size() > room) {
      return text + fmt::format(" and {} more", parts.size() - i);
    }
    text.append(i == 0 ? "" : separator).append(printable(parts[i]));
  }
  return text;
}

int Report::status() const {
  const bool has_changed =
      !command_failure.empty() ||
      std::ranges::any_of(comparison.findings, std::bind_front(&Report::fails_on, this));
  return !error.empty() ? 2 : has_changed ? 1 : !unseen_edits.empty() ? 2 : 0;
}

std::string print_claim(const Finding& finding) {
  return finding.cause.function.empty()
             ? finding.ending
             : finding.cause.function +
                   (finding.cause.has_same_inputs ? " got the same inputs and " : " ") +
                   finding.cause.what;
}

std::string indent_source(std::string_view source) {
  std::string text;
  for (const std::string_view line : split(trim(source), '\n')) {
    text += (line.empty() ? "" : "    " + printable(line)) + "\n";
  }
  return text;
}

std::string print_details(const Finding& finding) {
  const Example& cause = finding.cause;
  std::vector<std::string> lines{print_changes(cause)};
  std::vector<std::string> inputs;
  inputs.reserve(cause.inputs.size());
  for (const auto& [name, value] : cause.inputs) {
    inputs.push_back(fmt::format("{} = {}", name, value));
  }
  lines.push_back(inputs.empty() ? "" : "given " + list_of(inputs));
  lines.push_back("in " + print_runs(finding));
  if (finding.is_edited == true) {
    lines.emplace_back("this change edited it");
    lines.push_back(finding.suspects.empty() ? ""
                                             : "other edited code that ran there: " +
                                                   list_of(finding.suspects, ", ", line_width / 2));
  } else if (!finding.edited_data.empty()) {
    lines.push_back(fmt::format("this change edited {}, which it uses",
                                list_of(finding.edited_data, ", ", line_width / 2)));
  } else if (!finding.suspects.empty() && (finding.is_edited || cause.function.empty())) {
    lines.push_back(fmt::format("{}new or edited code that ran there: {}",
                                cause.function.empty() ? "" : "this change did not edit it; ",
                                list_of(finding.suspects, ", ", line_width / 2)));
  } else if (finding.is_edited) {
    lines.emplace_back("this change did not edit it, nor any function that ran there");
  }
  if (!finding.spread.empty()) {
    lines.push_back("it spread to " + list_of(finding.spread, ", ", line_width / 2));
  }
  if (const std::optional<Example>& effect = finding.effect;
      effect && effect->call == cause.call && effect->function == cause.function) {
    lines.emplace_back("it was called from outside, where that can be seen");
  } else if (effect && effect->function.empty()) {
    lines.push_back(effect->changes.empty() ? "" : "the test showed it: " + print_changes(*effect));
  } else if (effect) {
    lines.push_back(fmt::format(
        "it {} {}: {}", finding.reach == Reach::outward ? "got out through" : "showed in",
        effect->function,
        effect->changes.empty() ? "it " + effect->what : print_changes(*effect, line_width / 2)));
  }
  lines.push_back(cause.function.empty() ? "" : finding.ending);
  std::erase(lines, "");
  return "  " + join(lines, "\n  ") + "\n" + (finding.test ? print_test(*finding.test) : "");
}

std::string describe(const Untested& function) {
  return printable(function.function) +
         (function.was_reached ? " was edited, and no test tells its results from the old ones"
                               : " is new or edited, and no test reaches it");
}

std::string print_report(const Report& report, bool verbose) {
  if (!report.error.empty()) {
    return "";
  }
  const ReportWriter composer(report, verbose);
  std::string text;
  for (const auto& [title, body] : composer.sections()) {
    text += (title.empty() ? "" : title + ":\n") + body + "\n";
  }
  return text + composer.verdict() + "\n" + composer.advice();
}

std::string print_report_as_markdown(const Report& report, bool verbose) {
  if (!report.error.empty()) {
    return "### tacit could not compare\n\n" + checker::fenced(report.error + "\n", "text");
  }
  const ReportWriter composer(report, verbose);
  std::string text = fmt::format(
      "### tacit: {}\n\n{}\n",
      std::array{"nothing fails", "behaviour changed", "not all was compared"}[report.status()],
      composer.verdict());
  for (const auto& [title, body] : composer.sections()) {
    text += (title.empty() ? "\n" : "\n**" + title + "**\n\n") + checker::fenced(body, "text");
  }
  return text +
         (composer.advice().empty() ? "" : "\n" + checker::fenced(composer.advice(), "text"));
}

std::string print_trace_diff(const Comparison& comparison) {
  constexpr size_t max_listed = 10;
  std::string text;
  for (const Finding& finding : comparison.findings | std::views::take(max_listed)) {
    text += print_in_full(finding,
                          finding.reach == Reach::detour ? "note: with the same results, " : "");
  }
  if (comparison.findings.size() > max_listed) {
    text += fmt::format("note: and {}\n",
                        count_of(comparison.findings.size() - max_listed, "more function"));
  }
  if (const size_t unpaired = comparison.new_runs.size() + comparison.removed_runs.size();
      unpaired > 0) {
    text += fmt::format("note: {} had no partner with the same command and input\n",
                        count_of(unpaired, "run"));
  }
  if (comparison.unsteady_variables > 0) {
    text += fmt::format("note: left out {} that can differ between runs on one input\n",
                        count_of(comparison.unsteady_variables, "variable"));
  }
  return text + fmt::format("{} of runs compared: {} differ.\n", count_of(comparison.pairs, "pair"),
                            comparison.runs_reaching(Reach::outward) +
                                comparison.runs_reaching(Reach::inner));
}

std::string print_in_full(const Finding& finding, std::string_view label) {
  return fmt::format("{}{}{}\n{}", location_of(finding.cause.file, finding.cause.line), label,
                     print_claim(finding), print_details(finding));
}

} // namespace tacit::compare
