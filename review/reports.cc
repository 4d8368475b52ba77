#include "review/reports.h"

#include "base/error.h"
#include "base/files.h"

#include <boost/json/parse.hpp>

#include <map>

namespace tacit::review {

using namespace base;

namespace {

namespace json = boost::json;

json::object copy_of(const json::value& from, std::initializer_list<const char*> keys) {
  json::object copy;
  for (const char* key : keys) {
    copy[key] = from.at(key);
  }
  return copy;
}

std::string title_of(const json::value& run) {
  std::string title(run.at("test").as_string());
  for (const json::value& word : title.empty() ? run.at("command").as_array() : json::array()) {
    title.append(title.empty() ? "" : " ").append(word.as_string());
  }
  return title.empty() ? std::string(run.at("name").as_string()) : title;
}

json::array survivors_in(const json::object& files) {
  json::array survivors;
  for (const auto& [name, file] : files) {
    for (const json::value& mutant : file.at("mutants").as_array()) {
      if (mutant.at("status") == "Survived") {
        survivors.push_back(json::object{{"file", name},
                                         {"line", mutant.at("location").at("start").at("line")},
                                         {"text", mutant.at("description").as_string()}});
      }
    }
  }
  return survivors;
}

std::map<std::string, spec::Place> places_by_id(const spec::Spec& spec) {
  std::map<std::string, spec::Place> places;
  for (const std::vector<spec::Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const spec::Invariant& line : *list) {
      places.emplace(line.id(), line.place);
    }
  }
  return places;
}

checker::NamedValues values_in(const json::value& violation) {
  checker::NamedValues values;
  for (const auto& [name, value] : violation.at("values").as_object()) {
    values.emplace_back(name, value.as_string());
  }
  return values;
}

} // namespace

CheckReport read_check(const std::string& path, const spec::Spec& spec) {
  const std::map<std::string, spec::Place> places = places_by_id(spec);
  std::vector<ReportedSample> samples;
  json::array violations;
  json::array crashes;
  std::map<std::string, size_t> numbers;
  const std::string text = read_text_file(path);
  try {
    const json::value report = json::parse(text);
    for (const json::value& run : report.at("runs").as_array()) {
      if (run.at("verdict") == "crash") {
        crashes.emplace_back(title_of(run));
      }
      for (const json::value& violation : run.at("violations").as_array()) {
        const std::string id(violation.at("id").as_string());
        if (const auto place = places.find(id); place != places.end()) {
          samples.push_back({id, place->second, title_of(run), values_in(violation)});
        }
        const auto [number, is_new] = numbers.try_emplace(id, violations.size());
        if (is_new) {
          json::object first =
              copy_of(violation, {"id", "function", "point", "text", "file", "line"});
          first.insert({{"run", title_of(run)},
                        {"runs", 0},
                        {"values", violation.at("values").as_object()},
                        {"callers", violation.at("callers").as_array()}});
          violations.push_back(std::move(first));
        }
        violations[number->second].at("runs").as_int64() += 1;
      }
    }
  } catch (const std::exception&) {
    throw Error("{}: this is not a report of 'tacit check --format json'", path);
  }
  return {json::object{{"violations", std::move(violations)}, {"crashes", std::move(crashes)}},
          std::move(samples)};
}

json::object read_report(const std::string& path) {
  const std::string text = read_text_file(path);
  try {
    const json::object report = json::parse(text).as_object();
    if (report.contains("schemaVersion")) {
      return {{"title", "Mutants"},
              {"findings", json::array()},
              {"heading", "Nothing catches these"},
              {"places", survivors_in(report.at("files").as_object())}};
    }
    json::array findings;
    for (const json::value& each : report.at("findings").as_array()) {
      json::object finding = copy_of(
          each, {"function", "file", "line", "what", "outward", "accepted", "edited", "ending"});
      finding.insert({{"changes", each.at("changes").as_array()},
                      {"inputs", each.at("inputs").as_object()},
                      {"runs", each.at("runs").as_array()},
                      {"spread", each.at("spread").as_array()}});
      if (const json::value* test = each.as_object().if_contains("test")) {
        finding["test"] = test->at("source").as_string();
      }
      findings.push_back(std::move(finding));
    }
    json::array places;
    for (const json::value& each :
         report.contains("untested") ? report.at("untested").as_array() : json::array()) {
      places.push_back(json::object{{"file", each.at("file")},
                                    {"line", each.at("line")},
                                    {"text", each.at("function").as_string()}});
    }
    return {{"title", report.contains("base") ? "Comparison" : "New inputs"},
            {"findings", std::move(findings)},
            {"heading", "Tests to write"},
            {"places", std::move(places)}};
  } catch (const std::exception&) {
    throw Error("{}: this is not a JSON report of tacit compare, fuzz or mutate", path);
  }
}

} // namespace tacit::review
