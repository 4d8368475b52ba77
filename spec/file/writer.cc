#include "abi/wire.h"
#include "base/text.h"
#include "spec/expr/printer.h"
#include "spec/file/laws.h"
#include "spec/file/spec_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

constexpr int comment_column = 70;

std::string print_name(const std::string& name) {
  const bool is_plain = !name.empty() && name == printable(name) && name == trim(name) &&
                        name[0] != '"' && name[0] != '#' && name.find(" #") == std::string::npos;
  return is_plain ? name : quote(name);
}

std::string print_comment(std::string_view text, std::string_view indent) {
  std::string lines;
  for (const std::string_view line : split(text, '\n')) {
    lines += trim(line).empty() ? "" : fmt::format("{}# {}\n", indent, printable(trim(line)));
  }
  return lines;
}

std::string print_entry(const Invariant& invariant, bool is_rejected, std::string_view indent,
                        bool with_evidence) {
  std::string line = std::string(indent) + print_line(invariant, is_rejected);
  if (with_evidence && !invariant.written) {
    const std::string_view justification =
        justification_words.at(static_cast<size_t>(invariant.justification));
    line = fmt::format("{:<{}}  # {} {} runs, {} samples", line, comment_column, invariant.id(),
                       invariant.runs, invariant.samples);
    line += justification.empty() ? "" : fmt::format(", {}", justification);
    for (const auto& [word, flag] : line_marks) {
      line += invariant.*flag ? fmt::format(", {}", word) : "";
    }
  }
  return print_comment(invariant.note, indent) + line + "\n";
}

std::string print_header(const Spec& spec, bool with_evidence) {
  std::string text = fmt::format("tacit {}\n{}", spec.version, print_comment(spec.comment, ""));
  if (spec.runs != 0) {
    text += fmt::format("#: {}. {}\n", count_of(spec.runs, "run"), describe_false_alarms(spec));
  }
  if (spec.sampling > 1) {
    text +=
        fmt::format("#: After a function's first {} calls in a thread, only one in {} was seen, so "
                    "a full check may raise more alarms.\nsampled {}\n",
                    abi::unsampled_calls, spec.sampling, spec.sampling);
  }
  if (!with_evidence || spec.runs == 0) {
    return text;
  }
  text += fmt::format("#: {}\nruns {}\n", describe_criterion(spec), spec.runs);
  if (const std::optional<FalseAlarms>& rate = spec.false_alarms) {
    text += fmt::format("false-alarms budget {:.4g} estimate {:.4g} upper {:.4g}\n", rate->budget,
                        rate->estimate, rate->upper);
  }
  text += spec.edits > 0 ? fmt::format("edits {}\n", spec.edits) : "";
  text += spec.is_guided_by_mutants ? "weighed\n" : "";
  for (const auto& [name, runs] : spec.provenance.programs) {
    text += fmt::format("from {} runs of {}\n", runs, print_name(name));
  }
  return text + (spec.provenance.reached.functions > 0
                     ? "reached " + spec.provenance.reached.describe() + "\n"
                     : "");
}

std::string print_list(std::string_view keyword, const std::vector<std::string>& names) {
  std::string text = names.empty() ? "" : "\n";
  for (const std::string& name : names) {
    text += fmt::format("{} {}\n", keyword, print_name(name));
  }
  return text;
}

std::string print_faults(const Spec& spec) {
  std::string text =
      spec.faults.empty() ? "" : "\n#: Mutants that lines caught, and whether the tests did.\n";
  for (const Fault& fault : spec.faults) {
    text += fmt::format("fault {} {} {} {}\n", fault.id, fault.is_missed ? "missed" : "tested",
                        join(fault.lines, ","), print_name(fault.change));
  }
  return text;
}

/// The typedefs, and the constants that some line names.
std::string print_names(const Spec& spec) {
  std::string text;
  for (const auto& [type, alias] : spec.typedefs) {
    text += fmt::format("typedef {} {}\n", type, alias);
  }
  std::set<std::string> used;
  const auto note = [&](const Node& node) {
    used.insert(node.op == Op::integer ? node.spelling : "");
    return false;
  };
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const Invariant& line : *list) {
      has_node(line.expr, note);
    }
  }
  for (const auto& [name, value] : spec.constants) {
    text += used.contains(name) ? fmt::format("constant {} {}\n", name, value) : "";
  }
  return text.empty() ? "" : "\n" + text;
}

/// The sections of the details, or those of all else.
std::string print_sections(const Spec& spec, bool of_details, bool with_evidence) {
  std::map<Place, std::string> lines;
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const Invariant& invariant : *list) {
      if (invariant.is_detail == of_details) {
        lines[invariant.place] +=
            print_entry(invariant, list == &spec.rejected,
                        is_inner(invariant.place.kind) ? "    " : "  ", with_evidence);
      }
    }
  }
  std::map<Place, std::string> sections;
  for (const Unsteady& variable : of_details ? std::span<const Unsteady>() : spec.unsteady) {
    sections[heading_of(variable.place)] +=
        fmt::format("  {:<10} {}\n", "unsteady", print_name(variable.path.text()));
  }
  for (const auto& [place, text] : lines) {
    sections[heading_of(place)] +=
        (is_inner(place.kind)
             ? fmt::format("  {} {}\n", name_of(place.kind), print_name(place.label))
             : "") +
        text;
  }
  std::string text;
  for (const auto& [place, section] : sections) {
    text += "\n" + print_heading(place) + "\n";
    text += place.file.empty() ? "" : fmt::format("  {:<10} {}\n", "file", print_name(place.file));
    text += section;
  }
  return text;
}

} // namespace

std::string print_heading(const Place& place) {
  return place.kind == PointKind::program || is_law(place)
             ? std::string(place.section())
             : fmt::format("{} {}", place.section(), print_name(place.name()));
}

std::string_view keyword_of(const Place& place) {
  const PointKind kind = place.kind;
  return is_law(place)               ? "law"
         : kind == PointKind::entry  ? "requires"
         : kind == PointKind::exit   ? "ensures"
         : kind == PointKind::thrown ? "throws"
         : spans_calls(kind)         ? name_of(kind)
                                     : "invariant";
}

std::string print_line(const Invariant& invariant, bool is_rejected) {
  std::string_view keyword = keyword_of(invariant.place);
  std::string text = print(invariant.expr);
  if (invariant.expr->op == Op::modifies && invariant.place.kind == PointKind::exit) {
    keyword = "modifies";
    std::vector<std::string> names(invariant.expr->operands.size());
    std::ranges::transform(invariant.expr->operands, names.begin(), [](const Expr& each) {
      return each->path.is("nothing") ? "`nothing`" : print(each);
    });
    text = names.empty() ? "nothing" : join(names, ", ");
  }
  const std::string_view mark = is_rejected          ? "rejected"
                                : invariant.accepted ? "accepted"
                                : invariant.enforced ? ""
                                                     : "observed";
  return mark.empty() ? fmt::format("{:<10} {}", keyword, text)
                      : fmt::format("{:<10} {} {}", mark, keyword, text);
}

std::string describe_criterion(const Spec& spec) {
  return spec.false_alarms
             ? fmt::format("No run refutes a line. The best supported are enforced, as far as runs "
                           "that were held out allow a budget of {:g}%.",
                           100 * spec.false_alarms->budget)
             : "No run refutes a line. Those that chance would not explain are enforced.";
}

std::string describe_line_of_type(const Invariant& invariant) {
  return print(invariant.expr) + " (invariant of " + printable(invariant.place.name()) + ")";
}

std::string describe_claim(const Invariant& invariant, const Place& place) {
  const bool is_inherited = invariant.place.kind == PointKind::object && is_in_function(place.kind);
  return printable(place.describe()) + ": " +
         (is_inherited ? describe_line_of_type(invariant) : print(invariant.expr));
}

std::string describe_evidence(const Spec& spec, const Invariant& invariant) {
  const std::string source = fmt::format("{}:{}", spec.path, invariant.line);
  return invariant.written    ? "written at " + source
         : invariant.accepted ? "accepted at " + source
                              : fmt::format("held in {}, {} ({})", count_of(invariant.runs, "run"),
                                            count_of(invariant.samples, "sample"), source);
}

std::string describe_false_alarms(const Spec& spec) {
  if (!spec.false_alarms) {
    return "There is no figure for false alarms.";
  }
  const auto percent = [](double rate) {
    // A rate that is tiny must not read as none.
    const int digits =
        rate > 0 ? std::clamp(static_cast<int>(-std::floor(std::log10(100 * rate))), 1, 9) : 1;
    return fmt::format("{:.{}f}%", 100 * rate, digits);
  };
  return fmt::format("Expect a false alarm on {} of {} (at most {}, with 95% confidence).",
                     percent(spec.false_alarms->estimate),
                     spec.edits == 0
                         ? "new runs like these"
                         : fmt::format("lightly edited inputs, going by {} that guided nothing",
                                       with_commas(spec.edits)),
                     percent(spec.false_alarms->upper));
}

std::string print_spec(const Spec& spec, bool with_evidence) {
  std::string text =
      print_header(spec, with_evidence) + print_sections(spec, /*of_details=*/false, with_evidence);
  if (const std::string rest = print_sections(spec, /*of_details=*/true, with_evidence);
      !rest.empty()) {
    text += "\n#: The lines below are details, which restate the code or pin a value. They catch a "
            "later edit.\n" +
            rest;
  }
  return !with_evidence ? text
                        : text + print_names(spec) + print_list("source", spec.provenance.sources) +
                              print_list("known", spec.provenance.known) +
                              print_list("to-test", spec.provenance.to_test) + print_faults(spec);
}

} // namespace tacit::spec
