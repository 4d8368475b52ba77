#include "inference/select/known_names.h"

#include "base/tokens.h"
#include "inference/evidence/samples.h"
#include "spec/logic/call_truths.h"
#include "spec/match/names.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

Names names_seen(const Evidence& evidence) {
  Names names;
  for (const auto& [key, function] : evidence.coverage().functions) {
    names.emplace(function_name(key.second));
  }
  for (const auto& [place, variants] : evidence.places()) {
    if (heading_of(place).kind == PointKind::object) {
      names.insert(place.owner);
    }
    for (const Variant* variant : variants) {
      for (const Variable& variable : (*variant->points.begin())->variables) {
        if (variable.origin == Origin::global) {
          names.insert(global_of(variable.path));
        }
      }
    }
  }
  return names;
}

Names functions_applied(const Evidence& evidence, std::span<const Variant* const> orders) {
  Names names;
  const Block calls = gather(orders, evidence.runs()).block;
  for (size_t row = 0; row < calls.rows(); ++row) {
    const std::string call = calls.columns[0].text(row);
    if (!is_note(call, earlier_calls(calls, row))) {
      names.insert(call);
    }
  }
  names.erase(std::string(end_of_life));
  return names;
}

/// Those that never ran, and could be applied to such an object.
Names untested_functions(const std::string& type, const Evidence& evidence) {
  Names names;
  const std::string last = type.substr(type.rfind(':') + 1);
  for (const auto& [key, function] : evidence.coverage().functions) {
    if (function.runs == 0 && key.second.find(last) != std::string::npos &&
        (key.second.starts_with(type + "::") ||
         std::ranges::count(tokens_of(key.second), last) > 0)) {
      names.emplace(function_name(key.second));
    }
  }
  return names;
}

} // namespace

std::vector<std::string> known_names(const Evidence& evidence, const Spec& spec) {
  const Names learned = learned_names(spec);
  const Names stated = stated_names(spec);
  const Names seen = names_seen(evidence);
  const auto places = evidence.places();
  Names known;
  std::set<Place> ruled;
  for (const Invariant& line : spec.invariants) {
    for (const std::string& name : line.written ? names_in(line) : Names()) {
      if (has_function(seen, line.place.owner, name) && !learned.contains(name)) {
        known.insert(name);
      }
    }
    if (line.place.kind == PointKind::order && places.contains(line.place) &&
        ruled.insert(line.place).second) {
      const std::string& type = line.place.owner;
      const auto add_missing = [&](const Names& functions, const Names& named) {
        std::ranges::copy_if(functions, std::inserter(known, known.end()),
                             [&](const auto& name) { return !has_function(named, type, name); });
      };
      // For a handle, the spec states just the functions that ran: see checker/interfaces.h.
      const bool has_fields = std::ranges::any_of(places, [&](const auto& each) {
        return each.first.kind == PointKind::object && each.first.owner == type;
      });
      add_missing(functions_applied(evidence, places.at(line.place)),
                  has_fields ? learned : stated);
      add_missing(has_fields ? untested_functions(type, evidence) : Names(), learned);
    }
  }
  return {known.begin(), known.end()};
}

} // namespace tacit::inference
