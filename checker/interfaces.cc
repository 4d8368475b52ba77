#include "checker/interfaces.h"

#include "spec/expr/call_forms.h"
#include "spec/match/names.h"

namespace tacit::checker {

using namespace analysis;
using namespace spec;
using namespace trace;

namespace {

/// The functions that the spec shows to have run in training, among other names.
Names names_that_ran(const Spec& spec) {
  constexpr std::string_view never = ": no run calls it";
  const std::vector<std::string>& gaps = spec.provenance.to_test;
  Names names = learned_names(spec);
  // The list of gaps may be cut short, and known functions that sort later may be among the rest.
  if (gaps.size() > 1 && gaps.back().starts_with("and ") && gaps.end()[-2].ends_with(never)) {
    for (const std::string& name : spec.provenance.known) {
      if (name + std::string(never) > gaps.end()[-2]) {
        names.erase(name);
      }
    }
  }
  for (const std::string& gap : gaps) {
    if (gap.ends_with(never)) {
      names.erase(gap.substr(0, gap.size() - never.size()));
    }
  }
  return names;
}

} // namespace

std::optional<std::string> excuse_for_handle(const Spec& spec, const Violation& violation,
                                             const Coverage& coverage) {
  const Invariant& line = spec.invariants[violation.line];
  if (line.written || line.expr->op != Op::calls ||
      base::is_among(form_of(*line.expr), {CallForm::no_leak, CallForm::no_use_after_free})) {
    return std::nullopt;
  }
  const std::string& call = violation.values.at(0).second;
  const std::string separator(call_separator);
  const std::string history =
      separator + call + separator + violation.values.at(1).second + separator;
  const Names ran = names_that_ran(spec);
  for (const auto& [key, function] : coverage.functions) {
    const std::string name(function_name(key.second));
    // A function can release a handle without being given it.
    const bool may_matter =
        call == end_of_life ? name != "main"
                            : history.find(std::string(separator).append(name).append(separator)) !=
                                  std::string::npos;
    if (function.runs > 0 && may_matter && !has_function(ran, line.place.owner, name)) {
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
    if (base::is_among(form_of(*line.expr), {CallForm::no_leak, CallForm::no_use_after_free,
                                             CallForm::unusable_after})) {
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
