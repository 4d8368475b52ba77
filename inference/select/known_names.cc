#include "inference/select/known_names.h"

#include "base/tokens.h"
#include "inference/evidence/samples.h"
#include "spec/expr/call_forms.h"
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

/// Those that were applied to such an object, and those that never ran but could be.
void add_functions_of(const std::string& type, const Evidence& evidence,
                      std::span<const Variant* const> orders, Names& names) {
  const Block calls = gather(orders, evidence.runs()).block;
  for (size_t row = 0; row < calls.rows(); ++row) {
    const std::string call = calls.columns[0].text(row);
    if (!is_note(call, earlier_calls(calls, row))) {
      names.insert(call);
    }
  }
  names.erase(std::string(end_of_life));
  const std::string last = type.substr(type.rfind(':') + 1);
  for (const auto& [key, function] : evidence.coverage().functions) {
    if (function.runs == 0 && key.second.find(last) != std::string::npos &&
        (key.second.starts_with(type + "::") ||
         std::ranges::count(tokens_of(key.second), last) > 0)) {
      names.emplace(function_name(key.second));
    }
  }
}

/// Whether the line asks for a call on a handle. Any function that is new to a check excuses that.
bool asks_for_release_of_handle(const Invariant& line, const Evidence& evidence) {
  const auto has_fields = [&](const auto& each) {
    return each.first.kind == PointKind::object && each.first.owner == line.place.owner;
  };
  return line.place.kind == PointKind::order && line.expr->op == Op::calls &&
         is_among(form_of(*line.expr), {CallForm::followed_by, CallForm::last}) &&
         std::ranges::none_of(evidence.places(), has_fields);
}

} // namespace

std::vector<std::string> known_names(const Evidence& evidence, const Spec& spec) {
  const Names learned = learned_names(spec);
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
      Names functions;
      add_functions_of(line.place.owner, evidence, places.at(line.place), functions);
      std::ranges::copy_if(
          functions, std::inserter(known, known.end()),
          [&](const std::string& name) { return !has_function(learned, line.place.owner, name); });
    }
  }
  if (std::ranges::any_of(spec.invariants, [&](const Invariant& line) {
        return asks_for_release_of_handle(line, evidence);
      })) {
    for (const auto& [key, function] : evidence.coverage().functions) {
      if (std::string name(function_name(key.second));
          function.runs > 0 && !learned.contains(name)) {
        known.insert(std::move(name));
      }
    }
  }
  return {known.begin(), known.end()};
}

} // namespace tacit::inference
