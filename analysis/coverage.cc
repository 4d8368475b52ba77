#include "analysis/coverage.h"

#include "base/text.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

namespace tacit::analysis {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

std::set<std::string>& names_for(Listing listing, Coverage& coverage) {
  switch (listing) {
  case Listing::type:
    return coverage.types;
  case Listing::global:
    return coverage.globals;
  default:
    return coverage.type_files;
  }
}

} // namespace

void Coverage::merge(const Coverage& more) {
  for (const auto& [key, other] : more.functions) {
    Function& function = functions[key];
    function.is_listed = function.is_listed || other.is_listed;
    function.exits = std::max(function.exits, other.exits);
    function.runs += other.runs;
    function.taken.insert(other.taken.begin(), other.taken.end());
    function.exit_texts = std::max(function.exit_texts, other.exit_texts);
  }
  type_files.insert(more.type_files.begin(), more.type_files.end());
  types.insert(more.types.begin(), more.types.end());
  globals.insert(more.globals.begin(), more.globals.end());
  for (const auto& [name, runs] : more.programs) {
    programs[name] += runs;
  }
}

Reached Coverage::reached() const {
  Reached total;
  bool are_all_listed = true;
  for (const auto& [key, function] : functions) {
    total = {total.functions + (function.runs > 0 ? 1 : 0), total.all_functions + 1,
             total.exits + function.taken.size(), total.all_exits + function.exits};
    are_all_listed = are_all_listed && function.is_listed;
  }
  return are_all_listed ? total : Reached{.functions = total.functions, .exits = total.exits};
}

std::vector<std::string> Coverage::gaps() const {
  constexpr uint64_t enough_runs = 5;
  uint64_t most_runs = 0;
  for (const auto& [key, function] : functions) {
    most_runs = std::max(most_runs, function.runs);
  }
  std::set<std::pair<int, std::string>> ranked;
  for (const auto& [key, function] : functions) {
    const std::string name(function_name(key.second));
    if (function.runs == 0) {
      ranked.emplace(0, name + ": no run calls it");
    } else if (function.runs < std::min(enough_runs, most_runs / 4)) {
      ranked.emplace(
          2, fmt::format("{}: it is called in only {}", name, count_of(function.runs, "run")));
    }
    for (size_t site = 0; site < function.exit_texts.size(); ++site) {
      if (!function.taken.contains(site)) {
        ranked.emplace(1, fmt::format("{}: no run leaves by {}", name, function.exit_texts[site]));
      }
    }
  }
  std::vector<std::string> texts(ranked.size());
  std::ranges::transform(ranked, texts.begin(), [](const auto& each) { return each.second; });
  return texts;
}

void RunCoverage::add(const Point& point, const Block& block) {
  if (!is_entry_or_exit(point.kind)) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  Coverage::Function& function = coverage_.functions[{point.file, point.owner}];
  function.runs = 1;
  for (size_t site = function.exit_texts.size(); site < point.sites.size(); ++site) {
    function.exit_texts.push_back(point.sites[site].text);
  }
  function.exits = function.exit_texts.size();
  for (size_t site = 0; site < point.sites.size(); ++site) {
    if (!function.taken.contains(site) &&
        std::ranges::find(block.events, site, &Event::site) != block.events.end()) {
      function.taken.insert(site);
    }
  }
}

Coverage RunCoverage::finish(const Run& run) {
  for (const Listed& listed : run.catalogue) {
    if (listed.is(Listing::literals)) {
      continue;
    }
    if (listed.signature.empty()) {
      names_for(static_cast<Listing>(listed.exits), coverage_).insert(listed.file);
      continue;
    }
    Coverage::Function& function = coverage_.functions[{listed.file, listed.signature}];
    function.is_listed = true;
    function.exits = std::max(function.exits, listed.exits);
  }
  if (!run.command.empty()) {
    coverage_.programs[std::filesystem::path(run.command[0]).filename()] = 1;
  }
  return std::move(coverage_);
}

} // namespace tacit::analysis
