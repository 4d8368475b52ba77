#include "review/session.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "checker/diff/spec_diff.h"
#include "review/doubts.h"
#include "review/reports.h"
#include "review/source_files.h"
#include "spec/expr/printer.h"
#include "spec/file/json.h"
#include "spec/file/ranking.h"
#include "spec/file/spec_file.h"

#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>

namespace tacit::review {

using namespace base;
using namespace checker;
using namespace spec;
using namespace trace;

namespace {

namespace json = boost::json;

/// A few bytes in another encoding must not turn the line ends into escapes too.
std::string with_valid_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    lines.push_back(valid_utf8(line));
  }
  return join(lines, "\n");
}

/// Rejected lines come after the others of their place.
std::vector<std::pair<const Invariant*, bool>> all_lines(const Spec& spec) {
  std::vector<std::pair<const Invariant*, bool>> lines;
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const Invariant& line : *list) {
      lines.emplace_back(&line, list == &spec.rejected);
    }
  }
  std::ranges::stable_sort(lines, {},
                           [](const auto& each) -> const Place& { return each.first->place; });
  return lines;
}

json::object describe(const Invariant& line, bool is_rejected, const Spec& spec) {
  json::object object = json_of(line, is_rejected);
  for (const char* key : {"function", "signature", "file", "line"}) {
    object.erase(key);
  }
  object["keyword"] = keyword_of(line.place.kind);
  object["doubt"] = doubt_about(line, spec);
  return object;
}

std::string key_of(const Place& heading) {
  return print_heading(heading) + " " + heading.file;
}

/// The lines that are worth a look first. A rejected line keeps its place, so that a reload does
/// not bring new ones in.
json::array queue_of(Spec spec) {
  constexpr size_t fewest = 20;
  constexpr size_t most = 50;
  constexpr double enough = 0.8;
  std::ranges::copy(std::exchange(spec.rejected, {}), std::back_inserter(spec.invariants));
  std::erase_if(spec.invariants, [](const Invariant& line) { return line.written; });
  for (Invariant& line : spec.invariants) {
    line.enforced = line.grounds == Grounds::supported;
  }
  std::ranges::sort(spec.invariants, {}, &Invariant::id);
  drop_stale_faults(spec);
  json::array queue;
  std::set<const Fault*> caught;
  std::multimap<std::string_view, const Fault*> faults_by_line;
  for (const Fault& fault : spec.faults) {
    for (const std::string& id : fault.lines) {
      faults_by_line.emplace(id, &fault);
    }
  }
  for (const RankedLine& each : rank_lines(spec)) {
    const bool catches_enough =
        static_cast<double>(caught.size()) >= enough * static_cast<double>(spec.faults.size());
    if (queue.size() >= (catches_enough ? fewest : most)) {
      break;
    }
    if (!doubt_about(spec.invariants[each.line], spec).empty()) {
      continue;
    }
    const std::string id = spec.invariants[each.line].id();
    queue.emplace_back(id);
    for (auto [entry, end] = faults_by_line.equal_range(id); entry != end; ++entry) {
      caught.insert(entry->second);
    }
  }
  return queue;
}

json::object catches_of(const Spec& spec) {
  json::object catches;
  for (const RankedLine& each :
       spec.faults.empty() ? std::vector<RankedLine>() : rank_lines(spec)) {
    if (each.caught > 0) {
      catches[spec.invariants[each.line].id()] = each.describe();
    }
  }
  return catches;
}

json::object describe(const Place& place, const Point* point, const SourceFiles& sources) {
  const std::optional<SourceFiles::Location> location = sources.locate(place, point);
  return {{"kind", place.section()},
          {"name", place.kind == PointKind::program ? "globals" : function_name(place.owner)},
          {"signature", place.owner},
          {"key", key_of(place)},
          {"file", location ? static_cast<int64_t>(location->file) : -1},
          {"line", location ? location->line : 0},
          {"lines", json::array()}};
}

} // namespace

Session::Session(ReviewInputs inputs, SampleStore& samples)
    : inputs_(std::move(inputs)), samples_(samples) {
  check_ = inputs_.violations.empty() ? json::value() : read_check(inputs_.violations);
  for (const std::string& path : inputs_.reports) {
    reports_.push_back(read_report(path));
  }
}

const Spec& Session::spec() {
  if (std::string text = read_text_file(inputs_.spec); text != text_ || text.empty()) {
    spec_ = parse_spec(text, inputs_.spec);
    text_ = std::move(text);
  }
  return spec_;
}

json::object Session::model(bool is_served) {
  constexpr size_t points_in_a_file = 48;
  const Spec& now = spec();
  const auto lines = all_lines(now);
  std::map<Place, PointPtr> points;
  std::set<std::string> paths;
  for (const auto& [line, is_rejected] : lines) {
    if (const auto [entry, is_new] = points.try_emplace(heading_of(line->place)); is_new) {
      entry->second = samples_.point_at(entry->first);
      paths.insert(entry->second != nullptr ? entry->second->file : "");
    }
  }
  const SourceFiles sources(now, paths);
  json::array files;
  for (const SourceFiles::File& file : sources.files()) {
    files.push_back(
        json::object{{"name", file.name},
                     {"text", file.text ? json::value(with_valid_lines(*file.text)) : nullptr}});
  }
  json::array sections;
  std::optional<Place> last;
  for (const auto& [line, is_rejected] : lines) {
    if (const Place place = heading_of(line->place); std::exchange(last, place) != place) {
      sections.push_back(describe(place, points[place].get(), sources));
    }
    json::object object = describe(*line, is_rejected, now);
    if (!is_served && samples_.traces() != nullptr) {
      object["details"] = samples_.details_of(*line, points_in_a_file);
    }
    sections.back().at("lines").as_array().push_back(std::move(object));
  }
  json::array changes;
  for (const Change& change : inputs_.old_spec.empty()
                                  ? std::vector<Change>()
                                  : changes_between(read_spec(inputs_.old_spec), now)) {
    changes.push_back(json::object{{"place", change.place.describe()},
                                   {"section", key_of(heading_of(change.place))},
                                   {"kind", change.kind},
                                   {"before", change.before},
                                   {"after", change.after}});
  }
  return {{"name", std::filesystem::path(now.path).filename().string()},
          {"served", is_served},
          {"runs", now.runs},
          {"promise", describe_false_alarms(now)},
          {"comment", now.comment},
          {"provenance", provenance_of(now)},
          {"files", std::move(files)},
          {"sections", std::move(sections)},
          {"queue", queue_of(now)},
          {"catches", catches_of(now)},
          {"check", check_},
          {"reports", reports_},
          {"old_spec", inputs_.old_spec},
          {"changes", inputs_.old_spec.empty() ? json::value() : std::move(changes)}};
}

json::object Session::details(const std::string& id) {
  constexpr size_t max_points = 400;
  return samples_.details_of(line_with_id(spec(), id), max_points);
}

Trial Session::try_out(const std::string& id, std::string_view text) {
  return samples_.try_out(spec(), line_with_id(spec(), id).place, text);
}

std::vector<std::string> Session::decide(Spec& spec, const json::object& step) {
  constexpr std::array<std::string_view, 5> actions{"accept", "reject", "reset", "note", "edit"};
  const auto* action = std::ranges::find(actions, std::string_view(step.at("action").as_string()));
  if (action == actions.end()) {
    throw std::invalid_argument("no such action");
  }
  std::vector<Decision> decisions;
  std::vector<std::string> ids;
  for (const json::value& seen : step.at("lines").as_array()) {
    Decision& decision =
        decisions.emplace_back(Decision{static_cast<Decision::Action>(action - actions.begin()),
                                        std::string(seen.at("id").as_string())});
    const Invariant& line = line_with_id(spec, ids.emplace_back(decision.id));
    const bool is_rejected =
        std::ranges::any_of(spec.rejected, [&](const Invariant& each) { return &each == &line; });
    // Only what the step would replace must be as the page saw it.
    if (const char* key = decision.action == Decision::Action::note ? "note" : "status";
        json_of(line, is_rejected).at(key) != seen.at(key)) {
      throw Error("`{}` has been changed elsewhere, and was left as it is there.",
                  print(line.expr));
    }
    if (decision.action == Decision::Action::note) {
      decision.note = step.at("text").as_string();
    } else if (decision.action == Decision::Action::edit) {
      const Trial trial = samples_.try_out(spec, line.place, step.at("text").as_string());
      if (!trial.may_be_saved()) {
        throw Error("{}", trial.message);
      }
      decision.replacement = trial.expr;
      ids.push_back(Invariant{line.place, trial.expr}.id());
    }
  }
  Undo undo(spec, ids);
  for (const Decision& decision : decisions) {
    review::decide(spec, decision);
  }
  undo.finish(spec);
  history_.push_back(std::move(undo));
  // The page goes to the first: after an edit the new line, and after its undoing the old.
  return {ids.rbegin(), ids.rend()};
}

std::vector<std::string> Session::undo(Spec& spec) {
  if (history_.empty()) {
    throw Error("There is nothing to take back.");
  }
  const Undo last = std::move(history_.back());
  history_.pop_back();
  last.apply(spec);
  return last.ids();
}

json::object Session::save(const json::array& steps) {
  const Descriptor lock = lock_for_change(inputs_.spec);
  Spec changed = spec();
  const std::vector<Undo> history = history_;
  std::set<std::string> taken;
  json::array outcomes;
  try {
    for (const json::value& step : steps) {
      const std::string key(step.at("key").as_string());
      json::object& outcome =
          outcomes.emplace_back(json::object{{"ids", json::array()}, {"error", ""}}).as_object();
      try {
        if (!taken_.contains(key) && taken.insert(key).second) {
          outcome["ids"] = json::value_from(
              step.at("action") == "undo" ? undo(changed) : decide(changed, step.as_object()));
        }
      } catch (const Error& error) {
        outcome["error"] = error.what();
      }
    }
    if (const std::string text = print_spec(changed); text != print_spec(spec_)) {
      replace_file(inputs_.spec, text);
    }
  } catch (...) {
    history_ = history;
    throw;
  }
  taken_.merge(taken);
  // Whatever has changed elsewhere is shown too.
  json::object sections;
  for (const auto& [line, is_rejected] : all_lines(spec())) {
    json::value& lines = sections[key_of(heading_of(line->place))];
    (lines.is_null() ? lines.emplace_array() : lines.as_array())
        .push_back(describe(*line, is_rejected, spec_));
  }
  return {{"outcomes", std::move(outcomes)}, {"sections", std::move(sections)}};
}

} // namespace tacit::review
