#include "inference/evidence/disagreements.h"

#include "base/text.h"

#include <fmt/format.h>

namespace tacit::inference {

using namespace base;
using namespace trace;

namespace {

struct Differences {
  std::set<std::string> partial; ///< variables that some variants lack
  std::set<std::string> retyped;
};

void compare(std::span<const Variant* const> variants, Differences& differences) {
  for (const Variant* variant : variants) {
    for (const Variant* other : variants) {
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
