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
  const std::vector<std::string> names = names_in(rule);
  if (std::ranges::any_of(names, [&](const std::string& each) {
        return !surroundings.is_public(point.owner, each);
      })) {
    return false;
  }
  // Where no field of the type is recorded, only the signatures say what its functions are for.
  const auto found = surroundings.types.find(point.owner);
  const TypeUse opaque{.signals = found == surroundings.types.end() ? surroundings.lone_takers
                                                                    : std::set<std::string>()};
  const TypeUse& use = found == surroundings.types.end() ? opaque : found->second;
  const auto sets_up = [&](const std::string& name) {
    return use.setters.contains(name) ||
           (surroundings.pointer_sources.contains(name) && !use.takers.contains(name));
  };
  const auto signals = [&](const std::string& name) { return use.signals.contains(name); };
  const auto are_brackets = [&](const std::string& first, const std::string& last) {
    return (sets_up(first) || signals(first)) && signals(last);
  };
  switch (form_of(rule)) {
  case CallForm::first:
    return std::ranges::all_of(names, sets_up);
  case CallForm::last:
  case CallForm::final:
    return std::ranges::all_of(names, signals);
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
