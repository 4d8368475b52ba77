#include "checker/interfaces.h"

#include "spec/expr/call_forms.h"
#include "spec/match/names.h"

namespace tacit::checker {

using namespace analysis;
using namespace spec;
using namespace trace;

std::optional<std::string> excuse_for_handle(const Spec& spec, const Violation& violation,
                                             const Coverage& coverage) {
  const Invariant& line = spec.invariants[violation.line];
  if (line.written || line.expr->op != Op::calls || forbids_harm(*line.expr)) {
    return std::nullopt;
  }
  const std::string& call = violation.values.at(0).second;
  const std::string separator(call_separator);
  const std::string history =
      separator + call + separator + violation.values.at(1).second + separator;
  const Names ran = stated_names(spec);
  for (const auto& [key, function] : coverage.functions) {
    const std::string name(function_name(key.second));
    if (history.find(std::string(separator).append(name).append(separator)) != std::string::npos &&
        !has_function(ran, line.place.owner, name)) {
      return "no training run called " + name;
    }
  }
  return std::nullopt;
}

void excuse_changed_interfaces(Report& report, const Coverage& coverage) {
  const Spec& spec = *report.spec;
  const Names former = learned_names(spec);
  Names present;
  for (const auto& [key, function] : coverage.functions) {
    present.emplace(function_name(key.second));
  }
  const uint64_t all_functions = coverage.reached().all_functions;
  // A spec of format 1 does not name each function of a type, so there the count must have grown.
  const bool may_have_new =
      spec.version > 1 || all_functions > spec.provenance.reached.all_functions;
  std::map<size_t, std::string> causes;
  const auto is_excused = [&](const Violation& violation) {
    const Invariant& line = spec.invariants[violation.line];
    if (line.place.kind != PointKind::order || line.written || line.expr->op != Op::calls) {
      return false;
    }
    // These break by what their own functions do, whichever others have come or gone.
    if (forbids_harm(*line.expr)) {
      return false;
    }
    for (const std::string& name : names_in(*line.expr)) {
      if (all_functions > 0 && !has_function(present, line.place.owner, name)) {
        causes[violation.line] = "there is no function " + name + " now";
        return true;
      }
    }
    const std::string& call = violation.values.at(0).second;
    const bool is_new = may_have_new && !has_function(former, line.place.owner, call);
    if (is_new) {
      causes[violation.line] = call + " is a new function";
    }
    return is_new;
  };
  for (RunReport& run : report.runs) {
    std::erase_if(run.violations, is_excused);
  }
  for (const auto& [index, cause] : causes) {
    report.stale.push_back({index, cause});
  }
}

} // namespace tacit::checker
