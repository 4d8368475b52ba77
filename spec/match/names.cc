#include "spec/match/names.h"

#include "spec/expr/call_forms.h"

#include <algorithm>

namespace tacit::spec {

using namespace trace;

Names names_in(const Invariant& line) {
  Names names;
  if (line.place.kind == PointKind::program) {
    for_each_variable(line.expr,
                      [&](const Node& variable) { names.insert(global_of(variable.path)); });
    return names;
  }
  names.emplace(line.place.section() == "function" ? function_name(line.place.owner)
                                                   : line.place.owner);
  if (line.expr->op == Op::calls &&
      (line.place.kind == PointKind::order || form_of(*line.expr) == CallForm::inverse)) {
    std::ranges::copy(functions_in(*line.expr), std::inserter(names, names.end()));
  }
  return names;
}

Names stated_names(const Spec& spec) {
  Names names(spec.provenance.known.begin(), spec.provenance.known.end());
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const Invariant& line : *list) {
      if (!line.written) {
        names.merge(names_in(line));
      }
    }
  }
  return names;
}

Names learned_names(const Spec& spec) {
  Names names = stated_names(spec);
  for (const std::string& gap : spec.provenance.to_test) {
    names.insert(gap.substr(0, gap.find(": ")));
  }
  return names;
}

bool has_function(const Names& functions, const std::string& type, const std::string& name) {
  // A rule has no blank after the commas of a template's arguments, so those are not compared.
  const size_t arguments = name.find('<', 1);
  const auto has = [&](const std::string& whole) {
    const auto next = functions.lower_bound(whole);
    return next != functions.end() &&
           (arguments == std::string::npos ? *next == whole : next->starts_with(whole));
  };
  const std::string start = arguments == std::string::npos ? name : name.substr(0, arguments + 1);
  return name == end_of_life || has(start) || has(type + "::" + start);
}

} // namespace tacit::spec
