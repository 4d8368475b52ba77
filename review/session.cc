#include "review/session.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "checker/diff/spec_diff.h"
#include "review/doubts.h"
#include "review/source_files.h"
#include "spec/expr/printer.h"
#include "spec/file/json.h"
#include "spec/file/laws.h"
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
  object["keyword"] = keyword_of(line.place);
  object["in_spec"] = print_line({line.place, line.expr});
  object["doubt"] = doubt_about(line, spec);
  return object;
}

std::string key_of(const Place& heading) {
  return print_heading({heading.kind, heading.owner, "", heading.label}) + " " + heading.file;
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
    line.enforced = line.justification == Justification::supported;
  }
  std::ranges::sort(spec.invariants, {}, &Invariant::id);
  drop_stale_faults(spec);
  json::array queue;
  json::array details;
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
    if (queue.size() + details.size() >= (catches_enough ? fewest : most)) {
      break;
    }
    const Invariant& line = spec.invariants[each.line];
    if (!doubt_about(line, spec).empty()) {
      continue;
    }
    const std::string id = line.id();
    (line.is_detail ? details : queue).emplace_back(id);
    for (auto [entry, end] = faults_by_line.equal_range(id); entry != end; ++entry) {
      caught.insert(entry->second);
    }
  }
  queue.insert(queue.end(), details.begin(), details.end());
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
          {"name", place.kind == PointKind::program ? "globals"
                   : is_law(place)                  ? "laws"
                                                    : function_name(place.name())},
          {"signature", place.name()},
          {"key", key_of(place)},
          {"file", location ? static_cast<int64_t>(location->file) : -1},
          {"line", location ? location->line : 0},
          {"lines", json::array()}};
}

/// The lines of each section, by its key.
json::object lines_by_section(const Spec& spec) {
  json::object sections;
  for (const auto& [line, is_rejected] : all_lines(spec)) {
    json::value& lines = sections[key_of(heading_of(line->place))];
    (lines.is_null() ? lines.emplace_array() : lines.as_array())
        .push_back(describe(*line, is_rejected, spec));
  }
  return sections;
}

/// The ids of a step's lines. Throws an Error unless each still has the `field` that the page saw.
std::set<std::string> ids_as_seen(const Spec& spec, const json::object& step, const char* field) {
  std::map<std::string, json::value> unmet;
  std::set<std::string> ids;
  for (const json::value& seen : step.at("lines").as_array()) {
    unmet[*ids.emplace(seen.at("id").as_string()).first] = seen.at(field);
  }
  for (const auto& [line, is_rejected] : all_lines(spec)) {
    if (const auto seen = unmet.find(line->id()); seen != unmet.end()) {
      if (json_of(*line, is_rejected).at(field) != seen->second) {
        throw Error("`{}` has been changed elsewhere, and was left as it is there.",
                    print(line->expr));
      }
      unmet.erase(seen);
    }
  }
  if (!unmet.empty()) {
    throw Error("The spec no longer has the line with the id {}.", unmet.begin()->first);
  }
  return ids;
}

Decision::Action action_of(const json::object& step) {
  constexpr std::array<std::string_view, 5> names{"accept", "reject", "reset", "note", "edit"};
  const auto* name = std::ranges::find(names, std::string_view(step.at("action").as_string()));
  if (name == names.end()) {
    throw std::invalid_argument("no such action");
  }
  return static_cast<Decision::Action>(name - names.begin());
}

} // namespace

Session::Session(ReviewInputs inputs, SampleStore& samples)
    : inputs_(std::move(inputs)), samples_(samples) {
  if (!inputs_.violations.empty()) {
    check_ = read_check(inputs_.violations, spec());
  }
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
    if (!is_served && samples_.has_samples()) {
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
          {"has_samples", samples_.has_samples()},
          {"check", check_.shown},
          {"reports", reports_},
          {"old_spec", inputs_.old_spec},
          {"changes", inputs_.old_spec.empty() ? json::value() : std::move(changes)}};
}

json::object Session::details(const std::string& id) {
  constexpr size_t max_points = 400;
  return samples_.details_of(line_with_id(spec(), id), max_points);
}

LineCheck Session::check_line(const Spec& spec, const Invariant& line, std::string_view text) {
  LineCheck checked = samples_.check_line(spec, line.place, text);
  if (!checked.may_be_saved()) {
    return checked;
  }
  const PointPtr point = samples_.point_for(line.place, checked.expr);
  const std::string id = line.id();
  bool lacks_values = false;
  for (const ReportedSample& sample : check_.samples) {
    if (sample.place != line.place) {
      continue;
    }
    const Answer answer = try_on(sample, checked.expr, *point);
    if (answer == Answer::breaks_it) {
      return {LineCheck::Verdict::violated,
              fmt::format("Refuted by the violation {}, in run {}.", print_values(sample.values),
                          sample.run),
              checked.expr};
    }
    lacks_values = lacks_values || (answer == Answer::lacks_values && sample.id == id);
  }
  if (lacks_values) {
    checked.verdict = LineCheck::Verdict::untested;
    checked.message += " The report has too few values to test it on the violation.";
  }
  return checked;
}

json::object Session::check_line(const std::string& id, std::string_view text) {
  constexpr std::array verdicts{"held", "untested", "violated", "refuted", "invalid"};
  const Invariant& line = line_with_id(spec(), id);
  const LineCheck checked = check_line(spec_, line, text);
  json::object answer{{"verdict", verdicts.at(static_cast<size_t>(checked.verdict))},
                      {"message", checked.message}};
  if (checked.expr != nullptr) {
    answer["line"] = describe({.place = line.place, .expr = checked.expr, .written = true},
                              /*is_rejected=*/false, spec_);
  }
  return answer;
}

Undo Session::edit(Spec& spec, const std::string& id, const json::object& step) {
  const Place place = line_with_id(spec, id).place;
  // The page has shown the reported violations to the reviewer, who may overrule them.
  const LineCheck checked = samples_.check_line(spec, place, step.at("text").as_string());
  if (!checked.may_be_saved()) {
    throw Error("{}", checked.message);
  }
  Undo undo(spec, {id, Invariant{place, checked.expr}.id()});
  review::decide(spec, {.action = Decision::Action::edit, .id = id, .replacement = checked.expr});
  undo.finish(spec);
  return undo;
}

Undo Session::decide(Spec& spec, const json::object& step) {
  const Decision::Action action = action_of(step);
  const bool is_note = action == Decision::Action::note;
  const std::set<std::string> ids = ids_as_seen(spec, step, is_note ? "note" : "status");
  if ((is_note || action == Decision::Action::edit) && ids.size() != 1) {
    throw std::invalid_argument("text is for one line");
  }
  if (action == Decision::Action::edit) {
    return edit(spec, *ids.begin(), step);
  }
  Undo undo(spec, ids);
  if (is_note) {
    review::decide(spec, {action, *ids.begin(), std::string(step.at("text").as_string())});
  } else {
    decide_on_many(spec, action, ids);
  }
  undo.finish(spec);
  return undo;
}

Session::Outcome Session::take(Spec& spec, const json::object& step, const Outcomes& unsaved) {
  try {
    if (step.at("action") != "undo") {
      return {.undo = decide(spec, step)};
    }
    const std::string key(step.at("of").as_string());
    const Outcomes& outcomes = unsaved.contains(key) ? unsaved : outcomes_;
    // A step that was refused, or never arrived, has nothing to undo.
    if (const auto earlier = outcomes.find(key); earlier != outcomes.end()) {
      if (const std::optional<Undo>& undo = earlier->second.undo) {
        undo->apply(spec);
      }
    }
    return {};
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

json::object Session::save(const json::array& steps) {
  const Descriptor lock = lock_for_change(inputs_.spec);
  Spec changed = spec();
  Outcomes unsaved;
  json::array errors;
  for (const json::value& step : steps) {
    const std::string key(step.at("key").as_string());
    if (!outcomes_.contains(key) && !unsaved.contains(key)) {
      unsaved.emplace(key, take(changed, step.as_object(), unsaved));
    }
    errors.emplace_back((unsaved.contains(key) ? unsaved : outcomes_).at(key).error);
  }
  if (const std::string text = print_spec(changed); text != print_spec(spec_)) {
    replace_file(inputs_.spec, text);
  }
  outcomes_.merge(unsaved);
  // Whatever has changed elsewhere is shown too.
  return {{"errors", std::move(errors)}, {"sections", lines_by_section(spec())}};
}

} // namespace tacit::review
