#include "inference/search/protocols.h"

#include "spec/expr/call_forms.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

bool may_be_a_protocol(const Node& rule, const Point& point, const Surroundings& surroundings) {
  if (point.kind != PointKind::order) {
    return true;
  }
  const auto use = surroundings.types.find(point.owner);
  if (use == surroundings.types.end()) {
    return false;
  }
  const auto sets_up = [&](const std::string& name) {
    return use->second.setters.contains(name) ||
           (surroundings.pointer_sources.contains(name) && !use->second.takers.contains(name));
  };
  const auto signals = [&](const std::string& name) { return use->second.signals.contains(name); };
  const auto are_brackets = [&](const std::string& first, const std::string& last) {
    return (sets_up(first) || signals(first)) && signals(last);
  };
  const std::vector<std::string> names = names_in(rule);
  switch (form_of(rule)) {
  case CallForm::first:
    return std::ranges::all_of(names, sets_up);
  case CallForm::final:
    return signals(names[0]);
  case CallForm::followed_by:
    return are_brackets(names[0], names[1]);
  case CallForm::between:
  case CallForm::outside:
    return are_brackets(names[1], names[2]);
  default:
    return sets_up(names[1]);
  }
}

} // namespace tacit::inference
