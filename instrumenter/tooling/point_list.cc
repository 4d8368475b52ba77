#include "instrumenter/tooling/point_list.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "instrumenter/tooling/tooling.h"
#include "trace/model/point.h"

namespace tacit::instrumenter {

using namespace base;
using namespace trace;

namespace {

/// By file, line and signature.
using Listing = std::map<std::tuple<std::string, int, std::string>, FunctionSchema>;

std::string describe(const Probe& probe) {
  std::vector<std::string> names;
  for (const Variable& variable : probe.variables) {
    if (!variable.hidden && !variable.is_spare) {
      const bool has_length = !variable.length.empty() && !variable.length.has_elements();
      names.push_back(printable(variable.path.text()) +
                      (has_length ? " (size " + variable.length.text() + ")" : ""));
    }
  }
  return fmt::format("  {}{}: {}\n", name_of(probe.kind),
                     probe.label.empty() ? "" : " " + quote(probe.label),
                     names.empty() ? "-" : join(names, ", "));
}

std::string describe(const FunctionSchema& schema) {
  std::string text = fmt::format("{}:{}: {}\n", printable(display_path(schema.file)),
                                 schema.probes[0].line, schema.signature);
  for (const Probe& probe : schema.probes) {
    text += probe.kind == PointKind::thrown ? "" : describe(probe);
  }
  for (const ReturnSite& site :
       schema.sites.size() > 1 ? schema.sites : std::vector<ReturnSite>()) {
    text += fmt::format("  site: {} (line {})\n", site.text, site.line);
  }
  for (const std::string& statement : schema.footprint.statements) {
    text += fmt::format("  statement: {}\n", printable(statement));
  }
  std::vector<std::string> spares;
  for (const Variable& variable : schema.probes[0].variables) {
    if (variable.is_spare) {
      spares.push_back(printable(variable.path.text()));
    }
  }
  text += spares.empty() ? "" : "  on request: " + join(spares, ", ") + "\n";
  for (const std::string& condition : schema.conditions) {
    text += fmt::format("  branch: {}\n", printable(condition));
  }
  return text;
}

} // namespace

PointList list_points(const std::filesystem::path& build, const std::vector<std::string>& files,
                      const NamePattern& pattern, const std::filesystem::path& library) {
  const std::optional<std::filesystem::path> database = find_database(build);
  if (!database) {
    throw Error("{}: the folder has no compile_commands.json; name the build folder with -p",
                build.string());
  }
  PointList list;
  Listing listing;
  const auto add = [&](const Outline& /*outline*/, const FunctionSchema& schema) {
    if (pattern.matches(schema.signature)) {
      listing.try_emplace({schema.file, schema.probes[0].line, schema.signature}, schema);
    }
  };
  for (const SourceCommand& command : read_database(*database, files)) {
    list.is_complete = parse_source(command, {library}, add) && list.is_complete;
  }
  for (const auto& [key, schema] : listing) {
    list.text += describe(schema);
  }
  list.text += count_of(listing.size(), "function") + " would be recorded.\n";
  return list;
}

} // namespace tacit::instrumenter
