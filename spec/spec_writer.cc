#include "spec/printer.h"
#include "spec/spec_file.h"
#include "trace/text.h"

#include <fmt/core.h>

#include <map>

namespace tacit {
namespace {

constexpr int comment_column = 70;

std::string print_name(const std::string& name) {
  const bool is_plain = !name.empty() && name == printable(name) && name == trim(name) &&
                        name[0] != '"' && name[0] != '#' && name.find(" #") == std::string::npos;
  return is_plain ? name : quote(name);
}

Place heading_of(const Place& place) {
  return {is_in_function(place.kind) ? PointKind::entry : place.kind, place.owner, place.file};
}

std::string with_comment(const std::string& line, const Invariant& invariant) {
  return fmt::format("{:<{}}  # {} {} runs, {} samples", line, comment_column, invariant.id(),
                     invariant.runs, invariant.samples);
}

} // namespace

std::string print_heading(const Place& place) {
  return place.kind == PointKind::program
             ? "program"
             : fmt::format("{} {}", place.section(), print_name(place.owner));
}

std::string print_line(const Invariant& invariant) {
  const PointKind kind = invariant.place.kind;
  const std::string_view keyword = kind == PointKind::entry    ? "requires"
                                   : kind == PointKind::exit   ? "ensures"
                                   : kind == PointKind::thrown ? "throws"
                                                               : "invariant";
  return invariant.enforced
             ? fmt::format("{:<10} {}", keyword, print(invariant.expr))
             : fmt::format("{:<10} {} {}", "observed", keyword, print(invariant.expr));
}

std::string describe_claim(const Invariant& invariant, const Place& place) {
  const bool is_inherited = invariant.place.kind == PointKind::object && is_in_function(place.kind);
  return printable(place.describe()) + ": " + print(invariant.expr) +
         (is_inherited ? " (invariant of " + printable(invariant.place.owner) + ")" : "");
}

std::string describe_evidence(const Spec& spec, const Invariant& invariant) {
  const std::string source = fmt::format("{}:{}", spec.path, invariant.line);
  return invariant.written ? "written at " + source
                           : fmt::format("held in {}, {} ({})", count_of(invariant.runs, "run"),
                                         count_of(invariant.samples, "sample"), source);
}

std::string describe_false_alarms(const Spec& spec) {
  if (!spec.false_alarms) {
    return "There is no figure for false alarms.";
  }
  return fmt::format("Expect a false alarm on {:.1f}% of new runs like these (at most {:.1f}%, "
                     "with 95% confidence).",
                     100 * spec.false_alarms->estimate, 100 * spec.false_alarms->upper);
}

std::string print_spec(const Spec& spec, bool with_evidence) {
  std::string text = "tacit 1\n";
  if (spec.runs != 0) {
    text += fmt::format("# {}. {}\n", count_of(spec.runs, "run"), describe_false_alarms(spec));
    text += with_evidence ? fmt::format("runs {}\n", spec.runs) : "";
  }
  if (spec.sampling > 1) {
    text +=
        fmt::format("# After a function's first {} calls in a thread, only one in {} was seen, so "
                    "a full check may raise more alarms.\nsampled {}\n",
                    wire::unsampled_calls, spec.sampling, spec.sampling);
  }
  if (spec.false_alarms && with_evidence) {
    text += fmt::format("false-alarms budget {:.4g} estimate {:.4g} upper {:.4g}\n",
                        spec.false_alarms->budget, spec.false_alarms->estimate,
                        spec.false_alarms->upper);
  }
  std::map<Place, std::string> sections;
  for (const Unsteady& variable : spec.unsteady) {
    sections[heading_of(variable.place)] +=
        fmt::format("  {:<10} {}\n", "unsteady", print_name(variable.name));
  }
  const Place* previous = nullptr;
  for (const Invariant& invariant : spec.invariants) {
    const Place& place = invariant.place;
    std::string& section = sections[heading_of(place)];
    const bool is_inner = place.kind == PointKind::loop || place.kind == PointKind::mark;
    if (is_inner && (previous == nullptr || *previous != place)) {
      section += fmt::format("  {} {}\n", name_of(place.kind), print_name(place.label));
    }
    const std::string line = (is_inner ? "    " : "  ") + print_line(invariant);
    section += (with_evidence && !invariant.written ? with_comment(line, invariant) : line) + "\n";
    previous = &place;
  }
  for (const auto& [place, lines] : sections) {
    text += "\n" + print_heading(place) + "\n";
    text += place.file.empty() ? "" : fmt::format("  {:<10} {}\n", "file", print_name(place.file));
    text += lines;
  }
  return text;
}

} // namespace tacit
