#include "checker/report/sarif.h"

#include "base/files.h"
#include "base/json_text.h"

#include <fmt/core.h>

namespace tacit::checker {
namespace {

namespace json = boost::json;

/// Code scanning takes a relative one from the top of the repository.
std::string uri_of(const std::string& file) {
  const std::filesystem::path whole = std::filesystem::absolute(file).lexically_normal();
  const std::filesystem::path below = whole.lexically_relative(base::checkout_root());
  const std::string path = below.empty() || *below.begin() == ".." ? whole : below;
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool is_safe = std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                         std::string_view("/._-~").find(c) != std::string_view::npos;
    uri += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

/// A single brace would begin or end a placeholder (section 3.11.5).
json::object message(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", escaped}};
}

json::object json_of(const Sarif::Entry& entry) {
  json::object result{{"level", entry.level}, {"message", message(entry.text)}};
  if (!entry.rule.empty()) {
    result["ruleId"] = entry.rule;
    result["partialFingerprints"] =
        json::object{{entry.rule == "violation" ? "invariant/v1" : "subject/v1", entry.identity}};
  }
  // GitHub refuses a result that has no location.
  if (!entry.rule.empty() || !entry.file.empty()) {
    const json::object location{
        {"artifactLocation", json::object{{"uri", entry.file.empty() ? "." : uri_of(entry.file)}}},
        {"region", json::object{{"startLine", std::max(entry.line, 1)}}}};
    result["locations"] = json::array(1, json::object{{"physicalLocation", location}});
  }
  return result;
}

json::array json_of(const std::vector<Sarif::Entry>& entries) {
  json::array all;
  for (const Sarif::Entry& entry : entries) {
    all.push_back(json_of(entry));
  }
  return all;
}

} // namespace

std::string print_sarif(const Sarif& log) {
  json::array rules;
  for (const Sarif::Rule& rule : log.rules) {
    rules.push_back(json::object{{"id", rule.id},
                                 {"shortDescription", message(rule.description)},
                                 {"fullDescription", message(rule.description + " " + rule.help)},
                                 {"help", message(rule.help)}});
  }
  json::array notifications = json_of(log.notifications);
  if (!log.failure.empty()) {
    notifications.push_back(json_of({.level = "error", .text = log.failure}));
  }
  const json::object run{
      {"tool",
       json::object{{"driver", json::object{{"name", "tacit"}, {"rules", std::move(rules)}}}}},
      {"invocations",
       json::array(1, json::object{{"executionSuccessful", log.failure.empty()},
                                   {"toolExecutionNotifications", std::move(notifications)}})},
      {"results", json_of(log.results)}};
  return base::json_text(json::object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                      {"version", "2.1.0"},
                                      {"runs", json::array(1, run)}});
}

} // namespace tacit::checker
