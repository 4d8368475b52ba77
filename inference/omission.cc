#include "inference/omission.h"

#include "inference/search/quoting.h"
#include "inference/search/search.h"
#include "spec/expr/binder.h"
#include "spec/logic/prover.h"

#include <algorithm>

#include <fmt/format.h>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

/// The best finding that says as much by itself, and of the same variables.
std::optional<Finding> finding_for(const Expr& claim, const PointFindings& found) {
  Prover prover;
  std::optional<Finding> best;
  const auto rank = [](const Finding& each) {
    return std::pair(each.worth > 0, each.support.strength);
  };
  for (const std::vector<Finding>* list : {&found.findings, &found.others}) {
    for (const Finding& each : *list) {
      if (columns_of(each.expr) == columns_of(claim) && (!best || rank(each) > rank(*best)) &&
          prover.implies({&each.expr, 1}, claim)) {
        best = each;
      }
    }
  }
  return best;
}

} // namespace

std::string why_left_out(const Evidence& evidence, const Point& whole, const Expr& line) {
  for (const size_t column : columns_of(bind_condition(line, whole))) {
    const Variable& variable = whole.variables[column];
    const bool is_untouched = whole.footprint.is_known && is_in_function(whole.kind) &&
                              !variable.hidden && (variable.touches & (read | written)) == 0;
    if (variable.is_spare || is_untouched) {
      return fmt::format("{} is outside the footprint", variable.path.text());
    }
  }
  if (quotes_data(line, whole, evidence.literals())) {
    return "it quotes a value that the source does not hold";
  }
  const auto places = evidence.places();
  const auto variants = places.find(place_of(whole));
  if (variants == places.end()) {
    return "no sample of it was kept";
  }
  const Samples samples = gather(variants->second, evidence.runs());
  const ProgramFacts program_facts = program_facts_of(evidence);
  const PointFindings found = search(samples, {.with_all = true, .program_facts = program_facts});
  const Expr bound = try_bind(line, *samples.point);
  for (const Expr& claim : bound == nullptr ? std::vector<Expr>() : simple_claims(bound)) {
    const std::optional<Finding> finding = finding_for(claim, found);
    if (!finding) {
      return samples.retention == Retention::complete
                 ? "it is not of a form that is looked for"
                 : "its form is not looked for among so many samples";
    }
    if (finding->worth == 0) {
      return finding->exclusion.empty() ? "it is not of a form that is looked for by default"
                                        : std::string(finding->exclusion);
    }
    if (finding->support.is_chance) {
      return "chance would explain it";
    }
    if (finding->needs_larger_runs) {
      return "only the larger runs suggest it, so still larger ones may well break it";
    }
  }
  return "lines that are worth more, or better supported, took its place";
}

} // namespace tacit::inference
