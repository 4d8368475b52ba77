#include "mutate/report.h"

#include "base/binomial.h"
#include "base/json_text.h"
#include "base/text.h"
#include "mutate/source_files.h"
#include "spec/file/ranking.h"

#include <fmt/core.h>

#include <ranges>
#include <set>

namespace tacit::mutate {

using namespace base;
using namespace spec;

namespace {

namespace json = boost::json;
using Ids = std::set<std::string>;

constexpr size_t top = 50;

Ids enforced_ids(const Spec& spec, size_t most = SIZE_MAX) {
  Ids ids;
  for (const RankedLine& each :
       rank_lines(spec) | std::views::take(std::min(most, spec.invariants.size()))) {
    if (spec.invariants[each.line].enforced) {
      ids.insert(spec.invariants[each.line].id());
    }
  }
  return ids;
}

bool breaks_any(const Result& result, const Ids& ids) {
  return std::ranges::any_of(result.lines, [&](const std::string& id) { return ids.contains(id); });
}

struct Tally {
  size_t reached = 0;
  size_t by_tests = 0;
  size_t by_spec = 0;
  size_t by_either = 0;
  size_t held_out_by_spec = 0;
  size_t held_out_by_top = 0;

  Tally(const Results& results, const Spec& spec) {
    const Ids enforced = enforced_ids(spec);
    const Ids best = enforced_ids(spec, top);
    for (const auto& [id, result] : results.by_id) {
      // If mutants have influenced what is enforced, only the held-out ones measure it fairly.
      if (result.effect == Effect::unreached ||
          (spec.is_guided_by_mutants && !result.is_held_out())) {
        continue;
      }
      ++reached;
      by_tests += results.is_caught_by_tests(result) ? 1 : 0;
      by_spec += breaks_any(result, enforced) ? 1 : 0;
      by_either += results.is_caught_by_tests(result) || breaks_any(result, enforced) ? 1 : 0;
      held_out_by_spec += result.is_held_out() && breaks_any(result, enforced) ? 1 : 0;
      held_out_by_top += result.is_held_out() && breaks_any(result, best) ? 1 : 0;
    }
  }
};

std::string print_share(std::string_view who, size_t caught, size_t all) {
  const auto [least, most] = interval_of_rate(caught, all);
  return fmt::format("  {:<20}{:>7}  {:5.1f}% ({:.1f} to {:.1f}%)\n", who, with_commas(caught),
                     100.0 * static_cast<double>(caught) / static_cast<double>(all), 100 * least,
                     100 * most);
}

/// As in a diff, without the indentation of the first line.
std::string print_edit(const Mutant& mutant, SourceFiles& sources) {
  constexpr size_t most_before = 80; // characters before the first that differs
  constexpr size_t widest = 160;
  const auto [before, after] = sources.before_and_after(mutant);
  const size_t indent = std::min(before.find_first_not_of(" \t"), before.size());
  const auto same = static_cast<size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  std::string text;
  for (const auto& [sign, whole] : {std::pair('-', before), {'+', after}}) {
    size_t skipped = same > indent + most_before ? same - most_before : 0;
    for (const std::string_view line : split(whole, '\n')) {
      const size_t blanks = std::min({line.find_first_not_of(" \t"), line.size(), indent});
      std::string shown(line.substr(std::min(std::max(blanks, skipped), line.size())));
      std::erase(shown, '\r');
      std::ranges::replace(shown, '\t', ' ');
      text += fmt::format("  {} {}{}{}\n", sign, skipped > 0 ? "..." : "",
                          printable(shown.substr(0, widest)), shown.size() > widest ? "..." : "");
      skipped = 0;
    }
  }
  return mutant.original.empty() ? "" : text;
}

std::string print_survivors(const Results& results, const Spec& spec, bool verbose) {
  constexpr size_t most_listed = 20;
  const Ids enforced = enforced_ids(spec);
  std::vector<const Result*> survivors;
  for (const auto& [id, result] : results.by_id) {
    if (!results.is_caught_by_tests(result) && !breaks_any(result, enforced) &&
        (verbose || result.effect != Effect::unreached)) {
      survivors.push_back(&result);
    }
  }
  // One that changes the output is surely a fault.
  std::ranges::sort(survivors, {}, [](const Result* each) {
    return std::tuple(each->effect != Effect::output, std::string_view(each->mutant.file),
                      each->mutant.start.line, each->mutant.start.column, each->mutant.id);
  });
  SourceFiles sources;
  std::string text = survivors.empty() ? "" : "\nNothing catches these:\n";
  for (const Result* each :
       survivors | std::views::take(verbose ? survivors.size() : most_listed)) {
    text += fmt::format("{}:{}: in {}, {}{}\n", printable(display_path(each->mutant.file)),
                        each->mutant.start.line, printable(each->mutant.function),
                        printable(each->mutant.change),
                        each->effect == Effect::output      ? ", which changes the output"
                        : each->effect == Effect::unreached ? ", which affects no test"
                                                            : "") +
            print_edit(each->mutant, sources);
  }
  return text + (verbose || survivors.size() <= most_listed
                     ? ""
                     : fmt::format("and {} more (--verbose)\n",
                                   with_commas(survivors.size() - most_listed)));
}

} // namespace

size_t count_caught(const Results& results, const Spec& spec) {
  const Ids enforced = enforced_ids(spec);
  return static_cast<size_t>(std::ranges::count_if(results.by_id, [&](const auto& each) {
    return results.is_caught_by_tests(each.second) || breaks_any(each.second, enforced);
  }));
}

std::string print_report(const Results& results, const Spec& spec, bool verbose) {
  const Tally tally(results, spec);
  const auto unreached = std::ranges::count_if(
      results.by_id, [](const auto& each) { return each.second.effect == Effect::unreached; });
  std::string text = fmt::format("Tried {} of {}, {} of them with no effect on any test.\n",
                                 with_commas(results.by_id.size()),
                                 count_of(results.all_mutants, "mutant"), with_commas(unreached));
  if (results.exempt_mutants > 0) {
    text += fmt::format("Comments exempt {} more.\n", with_commas(results.exempt_mutants));
  }
  if (tally.reached > 0) {
    text += fmt::format("Of {} others{}, with 95% intervals:\n", with_commas(tally.reached),
                        spec.is_guided_by_mutants ? " that did not guide the spec" : "") +
            print_share("the tests catch", tally.by_tests, tally.reached) +
            print_share("the spec catches", tally.by_spec, tally.reached) +
            print_share("together they catch", tally.by_either, tally.reached);
  }
  if (tally.held_out_by_spec > 0 && spec.invariants.size() > top) {
    text += fmt::format("The spec catches {} of the mutants that did not guide the ranking, and "
                        "'tacit show --top {}' catches {}.\n",
                        tally.held_out_by_spec, top, tally.held_out_by_top);
  }
  if (results.output_counts == false) {
    text += "The command was not seen to compare what the tests print, so only a crash, a hang or "
            "an exit status counts for them.\n";
  }
  return text + print_survivors(results, spec, verbose);
}

std::string print_report_as_json(const Results& results, const Spec& spec) {
  const Ids enforced = enforced_ids(spec);
  SourceFiles sources;
  json::object files;
  for (const auto& [id, result] : results.by_id) {
    const Mutant& mutant = result.mutant;
    json::value& file = files[display_path(mutant.file)];
    if (file.is_null()) {
      file = json::object{{"language", mutant.file.ends_with(".c") ? "c" : "cpp"},
                          {"source", sources.text_of(mutant.file)},
                          {"mutants", json::array()}};
    }
    json::array killers;
    for (const std::string& line : result.lines) {
      if (enforced.contains(line)) {
        killers.emplace_back(line);
      }
    }
    if (results.is_caught_by_tests(result)) {
      killers.emplace_back("tests");
    }
    const auto position = [&](Position at) {
      return json::object{{"line", at.line},
                          {"column", sources.column_in_characters(mutant.file, at)}};
    };
    json::object entry{{"id", fmt::format("{:010x}", id)},
                       {"mutatorName", mutant.kind},
                       {"description", mutant.function + ": " + mutant.change},
                       {"location", json::object{{"start", position(mutant.start)},
                                                 {"end", position(mutant.end())}}},
                       {"status", result.effect == Effect::unreached ? "NoCoverage"
                                  : result.effect == Effect::hang    ? "Timeout"
                                  : killers.empty()                  ? "Survived"
                                                                     : "Killed"},
                       {"killedBy", killers}};
    if (!mutant.original.empty()) {
      entry["replacement"] = mutant.replacement;
    }
    file.as_object()["mutants"].as_array().push_back(std::move(entry));
  }
  return json_text(json::object{{"schemaVersion", "2"},
                                {"thresholds", json::object{{"high", 80}, {"low", 60}}},
                                {"framework", json::object{{"name", "tacit"}}},
                                {"files", std::move(files)}});
}

} // namespace tacit::mutate
