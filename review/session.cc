#include "review/session.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "review/source_files.h"
#include "spec/file/json.h"
#include "spec/file/spec_file.h"

#include <boost/json/parse.hpp>

namespace tacit::review {

using namespace base;
using namespace checker;
using namespace spec;
using namespace trace;

namespace {

namespace json = boost::json;

/// The first run that breaks each line, and how many do.
json::array read_violations(const std::string& path) {
  json::array all;
  std::map<std::string, size_t> numbers;
  const std::string text = read_text_file(path);
  try {
    const json::value report = json::parse(text);
    for (const json::value& run : report.at("runs").as_array()) {
      for (const json::value& violation : run.at("violations").as_array()) {
        const auto [number, is_new] =
            numbers.try_emplace(std::string(violation.at("id").as_string()), all.size());
        if (is_new) {
          json::object& first =
              all.emplace_back(json::object{{"run", run.at("name").as_string()}, {"runs", 0}})
                  .as_object();
          for (const char* key : {"id", "function", "point", "text", "file", "line"}) {
            first[key] = violation.at(key);
          }
          first["values"] = violation.at("values").as_object();
          first["callers"] = violation.at("callers").as_array();
        }
        all[number->second].at("runs").as_int64() += 1;
      }
    }
  } catch (const std::exception&) {
    throw Error("{}: this is not a report of 'tacit check --format json'", path);
  }
  return all;
}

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

json::object describe(const Invariant& line, bool is_rejected) {
  json::object object = json_of(line, is_rejected);
  for (const char* key : {"function", "signature", "file", "line"}) {
    object.erase(key);
  }
  object["keyword"] = keyword_of(line.place.kind);
  return object;
}

json::object describe(const Place& place, const Point* point, const SourceFiles& sources) {
  const std::optional<SourceFiles::Location> location = sources.locate(place, point);
  return {{"kind", place.section()},
          {"name", place.kind == PointKind::program ? "globals" : function_name(place.owner)},
          {"signature", place.owner},
          {"file", location ? static_cast<int64_t>(location->file) : -1},
          {"line", location ? location->line : 0},
          {"lines", json::array()}};
}

} // namespace

Session::Session(ReviewInputs inputs, SampleStore& samples)
    : inputs_(std::move(inputs)), samples_(samples) {
  violations_ = inputs_.violations.empty() ? json::array() : read_violations(inputs_.violations);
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
    json::object object = describe(*line, is_rejected);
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
          {"violations", inputs_.violations.empty() ? json::value() : violations_},
          {"changes", inputs_.old_spec.empty() ? json::value() : std::move(changes)}};
}

json::object Session::details(const std::string& id) {
  constexpr size_t max_points = 400;
  return samples_.details_of(line_with_id(spec(), id), max_points);
}

Trial Session::try_out(const std::string& id, std::string_view text) {
  return samples_.try_out(line_with_id(spec(), id).place, text);
}

json::object Session::decide(const Decision& decision) {
  const Descriptor lock = lock_for_change(inputs_.spec);
  Spec changed = spec();
  const Place heading = heading_of(line_with_id(changed, decision.id).place);
  const std::string id = review::decide(changed, decision);
  replace_file(inputs_.spec, print_spec(changed));
  json::array lines;
  for (const auto& [line, is_rejected] : all_lines(spec())) {
    if (heading_of(line->place) == heading) {
      lines.push_back(describe(*line, is_rejected));
    }
  }
  return {{"id", id}, {"lines", std::move(lines)}};
}

} // namespace tacit::review
