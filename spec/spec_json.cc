#include "spec/printer.h"
#include "spec/spec_file.h"
#include "trace/json_text.h"

namespace tacit {

namespace json = boost::json;

std::string print_spec_as_json(const Spec& spec) {
  json::array invariants;
  for (const Invariant& each : spec.invariants) {
    invariants.push_back(json::object{{"id", each.id()},
                                      {"function", function_name(each.place.owner)},
                                      {"signature", each.place.owner},
                                      {"file", each.place.file},
                                      {"point", each.place.point()},
                                      {"text", print(each.expr)},
                                      {"samples", each.samples},
                                      {"runs", each.runs},
                                      {"enforced", each.enforced},
                                      {"status", each.written ? "written" : "inferred"},
                                      {"line", each.line}});
  }
  json::array unsteady;
  for (const Unsteady& each : spec.unsteady) {
    unsteady.push_back(
        json::object{{"function", function_name(each.place.owner)}, {"variable", each.name}});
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
                                {"unsteady", std::move(unsteady)},
                                {"invariants", std::move(invariants)}});
}

} // namespace tacit
