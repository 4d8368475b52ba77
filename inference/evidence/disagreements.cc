#include "inference/evidence/disagreements.h"

#include "base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tacit::inference {

using namespace base;
using namespace trace;

namespace {

struct Differences {
  std::set<std::string> partial; ///< variables that some variants lack
  std::set<std::string> retyped;
};

/// Files of one build may each describe a function of a header in their own way.
bool share_a_run(const Variant& a, const Variant& b) {
  return std::ranges::any_of(a.visits,
                             [&](const auto& visit) { return b.visits.contains(visit.first); });
}

bool are_of_one_build(const Builds::Programs& programs) {
  std::set<std::string> ids;
  for (const auto& [program, builds] : programs) {
    for (const auto& [id, build] : builds) {
      ids.insert(id);
    }
  }
  return ids.size() == 1 && !ids.begin()->empty();
}

void compare(std::span<const Variant* const> variants, Differences& differences) {
  for (const Variant* variant : variants) {
    for (const Variant* other : variants) {
      if (share_a_run(*variant, *other)) {
        continue;
      }
      const Point& point = **other->points.begin();
      for (const Variable& variable : (*variant->points.begin())->variables) {
        const std::optional<size_t> column = point.find(variable.path, variable.original);
        if (!column && !variable.hidden) {
          differences.partial.insert(variable.path.text());
        } else if (column && !are_alike(variable, point.variables[*column])) {
          differences.retyped.insert(variable.path.text());
        }
      }
    }
  }
}

std::string list_some(const std::set<std::string>& names) {
  constexpr ptrdiff_t most = 4;
  return join({names.begin(), std::next(names.begin(), std::min(most, std::ssize(names)))}, ", ") +
         (std::ssize(names) > most ? ", ..." : "");
}

} // namespace

std::vector<std::string> disagreements_in(const Evidence& evidence) {
  if (are_of_one_build(evidence.builds().programs())) {
    return {};
  }
  std::map<std::string, Differences> variables;
  for (const auto& [place, variants] : evidence.places()) {
    if (variants.size() > 1 && (is_in_function(place.kind) || place.kind == PointKind::table)) {
      compare(variants, variables[std::string(function_name(place.owner))]);
    }
  }
  std::map<std::string, std::vector<std::string>> causes;
  for (const auto& [name, signatures] : evidence.builds().changed_signatures()) {
    causes[name].push_back("only some have " + list_some(signatures));
  }
  for (const auto& [name, differences] : variables) {
    if (!differences.partial.empty()) {
      causes[name].push_back("only some have " + list_some(differences.partial));
    }
    if (!differences.retyped.empty()) {
      causes[name].push_back("the type differs of " + list_some(differences.retyped) +
                             ", which is left out");
    }
  }
  std::vector<std::string> lines;
  lines.reserve(causes.size());
  for (const auto& [name, texts] : causes) {
    lines.push_back(fmt::format("{}: {}", name, join(texts, "; ")));
  }
  return lines;
}

} // namespace tacit::inference
