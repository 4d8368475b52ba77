#include "checker/interfaces.h"

#include "base/error.h"
#include "base/text.h"
#include "spec/expr/call_forms.h"

namespace tacit::checker {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

using Names = std::set<std::string, std::less<>>;

bool has(const Names& functions, const std::string& type, const std::string& name) {
  return name == end_of_life || name.find('<') != std::string::npos || functions.contains(name) ||
         functions.contains(type + "::" + name);
}

Names functions_in(const Coverage& coverage) {
  Names names;
  for (const auto& [key, function] : coverage.functions) {
    names.emplace(function_name(key.second));
  }
  return names;
}

/// The functions that the program had when the spec was inferred, as far as the spec tells.
Names functions_in(const Spec& spec) {
  Names names;
  for (const Invariant& line : spec.invariants) {
    names.emplace(function_name(line.place.owner));
    if (line.expr->op == Op::calls) {
      std::ranges::copy(names_in(*line.expr), std::inserter(names, names.end()));
    }
  }
  for (const std::string& gap : spec.provenance.to_test) {
    names.insert(gap.substr(0, gap.find(": ")));
  }
  return names;
}

} // namespace

void reject_mistyped_functions(const Report& report, const Coverage& coverage) {
  const Names present = functions_in(coverage);
  for (const Invariant& line : report.spec->invariants) {
    const std::string_view name = function_name(line.place.owner);
    if (line.written && line.place.section() == "function" && !present.contains(name) &&
        coverage.reached().all_functions > 0) {
      const auto near = std::ranges::find_if(
          present, [&](const std::string& each) { return is_near_miss(name, each); });
      // If the spec speaks of that one too, the two may just belong to different programs.
      if (near != present.end() &&
          (line.place.owner == name || !functions_in(*report.spec).contains(*near))) {
        throw Error("{}:{}: there is no function {}; did you mean {}?", report.spec->path,
                    line.line, quote(name, '\''), quote(*near, '\''));
      }
    }
  }
}

void excuse_changed_interfaces(Report& report, const Coverage& coverage) {
  const Names former = functions_in(*report.spec);
  const Names present = functions_in(coverage);
  const bool are_all_known = coverage.reached().all_functions > 0;
  std::map<size_t, std::string> causes;
  const auto is_excused = [&](const Violation& violation) {
    const Invariant& line = report.spec->invariants[violation.line];
    if (line.place.kind != PointKind::order || line.written || line.expr->op != Op::calls) {
      return false;
    }
    for (const std::string& name : names_in(*line.expr)) {
      if (are_all_known && !has(present, line.place.owner, name)) {
        causes[violation.line] = "there is no function " + name + " now";
        return true;
      }
    }
    const std::string& call = violation.values.at(0).second;
    const bool is_new = !has(former, line.place.owner, call);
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
