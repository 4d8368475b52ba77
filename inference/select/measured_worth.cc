// Mutants tell the worth only of lines that hold, so it cannot enter the scores that are calibrated
// on lines that broke. Instead each line is bought at a price: the chance that a new run breaks it.
#include "inference/select/measured_worth.h"

#include "spec/expr/printer.h"
#include "spec/match/templates.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

/// A line of the previous spec, and the findings that it is made of.
struct Catcher {
  std::set<Finding*> findings;
  std::vector<const Fault*> faults;
};

/// The instances of a template may have been joined.
std::string owner_of(const Place& place) {
  std::string joined = template_of(place.owner);
  return joined.empty() ? place.owner : joined;
}

std::map<std::string, Catcher> catchers_in(Points& points, const Spec& previous) {
  std::map<std::string, Catcher> by_id;
  for (const Fault& fault : previous.faults) {
    for (const std::string& id : fault.lines) {
      by_id[id].faults.push_back(&fault);
    }
  }
  using Key = std::tuple<PointKind, std::string, std::string>;
  std::multimap<Key, Catcher*> by_claim;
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

double enforce_what_caught(Points& points, const Spec& previous, const Risks& risks, size_t runs,
                           double spare) {
  std::map<std::string, Catcher> catchers = catchers_in(points, previous);
  std::set<const Fault*> caught;
  const auto price_of = [&](const Catcher& catcher) {
    double price = 0;
    for (const Finding* each : catcher.findings) {
      price += each->enforced ? 0 : risks.alarms_of_line(each->kind) / static_cast<double>(runs);
    }
    return price;
  };
  double spent = 0;
  while (true) {
    const Catcher* best = nullptr;
    double best_bargain = 0;
    for (const auto& [id, catcher] : catchers) {
      double gain = 0;
      for (const Fault* fault : catcher.faults) {
        gain += caught.contains(fault) ? 0 : fault->is_missed ? 2 : 1;
      }
      const double price = gain == 0 ? 0 : price_of(catcher);
      if (const double bargain = gain / std::max(price, 1e-12);
          bargain > best_bargain && spent + price <= spare) {
        best = &catcher;
        best_bargain = bargain;
      }
    }
    if (best == nullptr) {
      return spent;
    }
    spent += price_of(*best);
    caught.insert(best->faults.begin(), best->faults.end());
    for (Finding* finding : best->findings) {
      finding->enforced = true;
      finding->worth = std::max(finding->worth, 1.0); // so that it is not cut for length
    }
  }
}

} // namespace tacit::inference
