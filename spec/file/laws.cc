#include "spec/file/laws.h"

#include "spec/expr/call_forms.h"
#include "spec/expr/law.h"

namespace tacit::spec {

Place place_of_laws() {
  return {.kind = trace::PointKind::relation, .label = "law"};
}

bool is_law(const Place& place) {
  return place.kind == trace::PointKind::relation && !place.label.empty();
}

Expr parse_law_line(std::string_view text) {
  return call_form(CallForm::law, {print(parse_law(text))});
}

size_t count_laws(const Spec& spec) {
  return std::ranges::count_if(
      spec.invariants, [](const Invariant& line) { return line.enforced && is_law(line.place); });
}

Spec take_laws(Spec& spec) {
  Spec laws{.path = spec.path};
  for (const auto list : {&Spec::invariants, &Spec::rejected}) {
    std::ranges::copy_if(spec.*list, std::back_inserter(laws.*list), is_law, &Invariant::place);
    std::erase_if(spec.*list, [](const Invariant& line) { return is_law(line.place); });
  }
  return laws;
}

void add_laws(Spec& spec, const Spec& laws) {
  for (const auto list : {&Spec::invariants, &Spec::rejected}) {
    std::ranges::copy(laws.*list, std::back_inserter(spec.*list));
  }
  sort_invariants(spec);
}

} // namespace tacit::spec
