#include "inference/disagreements.h"

#include "trace/text.h"

#include <fmt/format.h>

namespace tacit {
namespace {

/// The variables that some variants lack, and those whose types differ.
void compare(std::span<const Variant* const> variants, std::set<std::string>& partial,
             std::set<std::string>& retyped) {
  for (const Variant* variant : variants) {
    for (const Variant* other : variants) {
      const Point& point = **other->points.begin();
      for (const Variable& variable : (*variant->points.begin())->variables) {
        const std::optional<size_t> column = point.find(variable.name, variable.original);
        if (!column && !variable.hidden) {
          partial.insert(variable.name);
        } else if (column && !are_alike(variable, point.variables[*column])) {
          retyped.insert(variable.name);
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
  std::map<std::string, std::array<std::set<std::string>, 2>> variables;
  for (const auto& [place, variants] : evidence.places()) {
    if (variants.size() > 1 && (is_in_function(place.kind) || place.kind == PointKind::table)) {
      auto& [partial, retyped] = variables[std::string(function_name(place.owner))];
      compare(variants, partial, retyped);
    }
  }
  std::map<std::string, std::vector<std::string>> causes;
  for (const auto& [name, signatures] : evidence.builds().changed_signatures()) {
    causes[name].push_back("only some have " + list_some(signatures));
  }
  for (const auto& [name, both] : variables) {
    if (const std::set<std::string>& partial = both[0]; !partial.empty()) {
      causes[name].push_back("only some have " + list_some(partial));
    }
    if (const std::set<std::string>& retyped = both[1]; !retyped.empty()) {
      causes[name].push_back("the type differs of " + list_some(retyped) + ", which is left out");
    }
  }
  std::vector<std::string> lines;
  lines.reserve(causes.size());
  for (const auto& [name, texts] : causes) {
    lines.push_back(fmt::format("{}: {}", name, join(texts, "; ")));
  }
  return lines;
}

} // namespace tacit
