#include "inference/search/protocols.h"

#include "spec/expr/call_forms.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

bool may_be_a_protocol(const Node& rule, const Point& point, const ProgramFacts& program_facts) {
  if (point.kind != PointKind::order) {
    return true;
  }
  const std::vector<std::string> names = names_in(rule);
  if (std::ranges::any_of(names, [&](const std::string& each) {
        return !program_facts.is_public(point.owner, each);
      })) {
    return false;
  }
  // Where no field of the type is recorded, only the signatures say what its functions are for.
  const auto found = program_facts.types.find(point.owner);
  const TypeUse opaque{.transitions = found == program_facts.types.end()
                                          ? program_facts.unary_functions
                                          : std::set<std::string>()};
  const TypeUse& use = found == program_facts.types.end() ? opaque : found->second;
  const auto initializes = [&](const std::string& name) {
    return use.initializers.contains(name) ||
           (program_facts.factories.contains(name) && !use.users.contains(name));
  };
  const auto transitions = [&](const std::string& name) { return use.transitions.contains(name); };
  const auto are_open_and_close = [&](const std::string& first, const std::string& last) {
    return (initializes(first) || transitions(first)) && transitions(last);
  };
  switch (form_of(rule)) {
  case CallForm::first:
    return std::ranges::all_of(names, initializes);
  case CallForm::last:
  case CallForm::final:
    return std::ranges::all_of(names, transitions);
  case CallForm::followed_by:
    return are_open_and_close(names[0], names[1]);
  case CallForm::between:
  case CallForm::outside:
    return are_open_and_close(names[1], names[2]);
  default:
    return initializes(names[1]);
  }
}

} // namespace tacit::inference
