#include "base/json_text.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "spec/expr/printer.h"
#include "spec/file/laws.h"
#include "spec/file/ranking.h"
#include "spec/file/spec_file.h"
#include "trace/model/name_pattern.h"

#include <boost/json/parse.hpp>
#include <fmt/core.h>

namespace tacit::cli {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

bool has_status(const Invariant& line, bool is_rejected, std::string_view status) {
  if (is_rejected || status == "rejected") {
    return is_rejected && status == "rejected";
  }
  return status == "accepted"    ? line.accepted
         : status == "written"   ? line.written
         : status == "undecided" ? !line.accepted && !line.written
                                 : line.enforced == (status == "enforced");
}

bool is_of_kind(const Invariant& line, std::string_view kind) {
  return kind == (line.expr->op == Op::modifies ? "modifies" : keyword_of(line.place));
}

/// A line that a person wrote or reviewed is always shown.
std::string print_without_details(Spec spec, bool shows_ids) {
  const size_t hidden = std::erase_if(
      spec.invariants, [](const Invariant& line) { return line.is_detail && !line.is_kept(); });
  return print_spec(spec, shows_ids) +
         (hidden == 0 ? ""
                      : fmt::format("\n#: Not shown: {} (--all).\n", count_of(hidden, "detail")));
}

std::string print_top(Spec spec, const ShowOptions& options) {
  drop_stale_faults(spec);
  std::vector<RankedLine> ranked = rank_lines(spec);
  ranked.resize(std::min(ranked.size(), options.top));
  Spec best = spec;
  best.rejected.clear();
  best.invariants.clear();
  std::string text;
  for (const RankedLine& each : ranked) {
    const Invariant& line = best.invariants.emplace_back(spec.invariants[each.line]);
    text += fmt::format("{}\n  {}{}\n", print_heading(heading_of(line.place)), print_line(line),
                        options.shows_ids ? "  # " + line.id() : "");
    text += each.caught == 0 ? "" : fmt::format("             # {}\n", each.describe());
  }
  if (options.format != "json") {
    return options.format == "daikon" ? print_spec_as_daikon(best) : text;
  }
  boost::json::value all = boost::json::parse(print_spec_as_json(best));
  for (size_t i = 0; i < ranked.size(); ++i) {
    all.at("invariants")
        .at(i)
        .as_object()
        .insert({{"caught", ranked[i].caught},
                 {"missed_by_tests", ranked[i].missed},
                 {"example", ranked[i].caught == 0 ? "" : ranked[i].example->change}});
  }
  return json_text(all);
}

} // namespace

int show_command(const ShowOptions& options) {
  const NamePattern pattern(options.function);
  const auto is_chosen = [&](const Place& place) {
    return pattern.matches(place.owner) || pattern.matches(place.name());
  };
  const bool shows_all = options.shows_all || !options.function.empty() ||
                         !options.statuses.empty() || !options.kinds.empty();
  Spec spec = read_spec(options.spec);
  for (std::vector<Invariant>* lines : {&spec.invariants, &spec.rejected}) {
    std::erase_if(*lines, [&](const Invariant& line) {
      return !(is_law(line.place) ? pattern.is_found_in(print(line.expr))
                                  : is_chosen(line.place)) ||
             (!options.statuses.empty() &&
              std::ranges::none_of(options.statuses,
                                   std::bind_front(has_status, line, lines == &spec.rejected))) ||
             (!options.kinds.empty() &&
              std::ranges::none_of(options.kinds, std::bind_front(is_of_kind, line)));
    });
  }
  std::erase_if(spec.unsteady, [&](const Unsteady& each) {
    return !is_chosen(each.place) || !options.statuses.empty() || !options.kinds.empty();
  });
  sort_invariants(spec);
  if (options.shows_ids) {
    spec.provenance = {};
    spec.faults.resize(options.top > 0 ? spec.faults.size() : 0);
  }
  write_output(options.top > 0              ? print_top(spec, options)
               : options.format == "json"   ? print_spec_as_json(spec)
               : options.format == "daikon" ? print_spec_as_daikon(spec)
               : shows_all                  ? print_spec(spec, options.shows_ids)
                                            : print_without_details(spec, options.shows_ids));
  return 0;
}

} // namespace tacit::cli
