// Mutants show the worth only of lines that hold, so that worth cannot enter the scores, which are
// calibrated on lines that broke. Instead this is a greedy knapsack: each line's gain is the
// mutants that it newly catches, and its cost is the chance that a new run breaks it.
#include "inference/select/measured_worth.h"

#include "spec/expr/printer.h"
#include "spec/match/templates.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

/// A line of the previous spec, and the findings that it is made of.
struct KillingLine {
  std::set<Finding*> findings;
  std::vector<const Fault*> faults;
};

/// The instances of a template may have been joined.
std::string owner_of(const Place& place) {
  std::string joined = template_of(place.owner);
  return joined.empty() ? place.owner : joined;
}

std::map<std::string, KillingLine> killers_in(Points& points, const Spec& previous) {
  std::map<std::string, KillingLine> by_id;
  for (const Fault& fault : previous.faults) {
    for (const std::string& id : fault.lines) {
      by_id[id].faults.push_back(&fault);
    }
  }
  using Key = std::tuple<PointKind, std::string, std::string>;
  std::multimap<Key, KillingLine*> by_claim;
  for (const Invariant& line : previous.invariants) {
    if (const auto found = by_id.find(line.id()); found != by_id.end()) {
      for (const Expr& claim : simple_claims(line.expr)) {
        by_claim.emplace(Key(line.place.kind, owner_of(line.place), print(claim)), &found->second);
      }
    }
  }
  for (auto& [place, point] : points) {
    const std::string owner = owner_of(place);
    for (Finding& finding : point.findings) {
      for (const Expr& claim : simple_claims(finding.expr)) {
        const auto [first, last] = by_claim.equal_range({place.kind, owner, print(claim)});
        std::for_each(first, last,
                      [&](const auto& each) { each.second->findings.insert(&finding); });
      }
    }
  }
  std::erase_if(by_id, [](const auto& each) { return each.second.findings.empty(); });
  return by_id;
}

} // namespace

double enforce_mutant_killers(Points& points, const Spec& previous, const Risks& risks, size_t runs,
                              double spare) {
  std::map<std::string, KillingLine> killers = killers_in(points, previous);
  std::set<const Fault*> caught;
  const auto expected_alarms_of = [&](const KillingLine& killer) {
    double expected_alarms = 0;
    for (const Finding* each : killer.findings) {
      expected_alarms +=
          each->enforced ? 0 : risks.alarms_of_line(each->kind) / static_cast<double>(runs);
    }
    return expected_alarms;
  };
  double spent = 0;
  while (true) {
    const KillingLine* best = nullptr;
    double best_gain_per_alarm = 0;
    for (const auto& [id, killer] : killers) {
      double gain = 0;
      for (const Fault* fault : killer.faults) {
        gain += caught.contains(fault) ? 0 : fault->is_missed ? 2 : 1;
      }
      const double expected_alarms = gain == 0 ? 0 : expected_alarms_of(killer);
      if (const double gain_per_alarm = gain / std::max(expected_alarms, 1e-12);
          gain_per_alarm > best_gain_per_alarm && spent + expected_alarms <= spare) {
        best = &killer;
        best_gain_per_alarm = gain_per_alarm;
      }
    }
    if (best == nullptr) {
      return spent;
    }
    spent += expected_alarms_of(*best);
    caught.insert(best->faults.begin(), best->faults.end());
    for (Finding* finding : best->findings) {
      finding->enforced = true;
      finding->worth = std::max(finding->worth, 1.0); // so that it is not cut for length
    }
  }
}

} // namespace tacit::inference
