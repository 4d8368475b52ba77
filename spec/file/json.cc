#include "spec/file/json.h"

#include "base/json_text.h"
#include "spec/expr/printer.h"
#include "spec/file/spec_file.h"

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace json = boost::json;

json::object json_of(const Invariant& invariant, bool is_rejected) {
  const std::string_view justification =
      justification_words.at(static_cast<size_t>(invariant.justification));
  return {{"id", invariant.id()},
          {"function", function_name(invariant.place.owner)},
          {"signature", invariant.place.owner},
          {"file", invariant.place.file},
          {"point", invariant.place.point()},
          {"text", print(invariant.expr)},
          {"samples", invariant.samples},
          {"runs", invariant.runs},
          {"enforced", invariant.enforced},
          {"status", is_rejected          ? "rejected"
                     : invariant.accepted ? "accepted"
                     : invariant.written  ? "written"
                                          : "inferred"},
          {"grounds", invariant.written       ? "written"
                      : justification.empty() ? "supported"
                                              : justification},
          {"detail", invariant.is_detail},
          {"asserted", invariant.asserted},
          {"guarded", invariant.is_guarded},
          {"note", invariant.note},
          {"line", invariant.line}};
}

json::object json_of(const Reached& reached) {
  const auto total = [&](uint64_t count) {
    return reached.all_functions == 0 ? json::value() : json::value(count);
  };
  return {{"functions", reached.functions},
          {"all_functions", total(reached.all_functions)},
          {"exits", reached.exits},
          {"all_exits", total(reached.all_exits)}};
}

json::object provenance_of(const Spec& spec) {
  const Provenance& from = spec.provenance;
  json::array programs;
  for (const auto& [name, runs] : from.programs) {
    programs.push_back(json::object{{"name", name}, {"runs", runs}});
  }
  return {{"programs", std::move(programs)},
          {"criterion", describe_criterion(spec)},
          {"reached", json_of(from.reached)},
          {"sources", json::array(from.sources.begin(), from.sources.end())},
          {"to_test", json::array(from.to_test.begin(), from.to_test.end())}};
}

std::string print_spec_as_json(const Spec& spec) {
  json::array invariants;
  for (const std::vector<Invariant>* list : {&spec.invariants, &spec.rejected}) {
    for (const Invariant& each : *list) {
      invariants.push_back(json_of(each, list == &spec.rejected));
    }
  }
  json::array unsteady;
  for (const Unsteady& each : spec.unsteady) {
    unsteady.push_back(json::object{{"function", function_name(each.place.owner)},
                                    {"variable", each.path.text()}});
  }
  json::object false_alarms{{"budget", nullptr}, {"estimate", nullptr}, {"upper", nullptr}};
  if (spec.false_alarms) {
    false_alarms = {{"budget", spec.false_alarms->budget},
                    {"estimate", spec.false_alarms->estimate},
                    {"upper", spec.false_alarms->upper}};
  }
  return json_text(json::object{{"version", 1},
                                {"runs", spec.runs},
                                {"sampling", spec.sampling},
                                {"false_alarms", std::move(false_alarms)},
                                {"provenance", provenance_of(spec)},
                                {"unsteady", std::move(unsteady)},
                                {"invariants", std::move(invariants)}});
}

} // namespace tacit::spec
