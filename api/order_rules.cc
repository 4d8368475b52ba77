#include "api/order_rules.h"

#include "spec/expr/call_forms.h"
#include "spec/match/names.h"

namespace tacit::api {
namespace {

bool is_inferred_rule(const spec::Invariant& line) {
  return line.place.kind == trace::PointKind::order && !line.is_kept();
}

bool is_among_functions(const spec::Names& functions, const spec::Invariant& rule,
                        const std::string& name) {
  const bool is_destructor = name.starts_with('~');
  return is_destructor || spec::has_function(functions, rule.place.owner, name);
}

} // namespace

void drop_rules_to_refute(spec::Spec& contract, const Library& library) {
  spec::Names releases;
  for (size_t i = 0; i < library.interface.operations.size(); ++i) {
    if (library.usage.disposes(i)) {
      releases.insert(library.interface.operations[i].name);
    }
  }
  std::erase_if(contract.invariants, [&](const spec::Invariant& line) {
    if (!is_inferred_rule(line)) {
      return false;
    }
    if (forbids_harm(*line.expr)) {
      return false;
    }
    const spec::CallForm form = form_of(*line.expr);
    const bool asks_for_a_call =
        form == spec::CallForm::followed_by || form == spec::CallForm::last;
    return !asks_for_a_call || !is_among_functions(releases, line, names_in(*line.expr).back());
  });
}

void drop_private_rules(spec::Spec& spec, const Interface& interface) {
  spec::Names functions;
  for (const Operation& each : interface.operations) {
    functions.insert(each.name);
  }
  std::erase_if(spec.invariants, [&](const spec::Invariant& line) {
    return is_inferred_rule(line) &&
           !std::ranges::all_of(functions_in(*line.expr), [&](const std::string& name) {
             return is_among_functions(functions, line, name);
           });
  });
}

} // namespace tacit::api
