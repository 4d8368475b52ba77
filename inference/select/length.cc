// Each finding gets a value from its worth and its evidence, which decays with its rank within its
// point. The findings of all points then compete for a total number of lines.
#include "inference/select/length.h"

#include <algorithm>
#include <cmath>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

constexpr size_t lines_for_a_function = 5;
/// A small program's spec is read whole anyway.
constexpr size_t least_lines = 200;
/// Each further line of a point adds less.
constexpr double decay = 0.88;

double value_of(const Finding& finding) {
  const double if_observed = finding.is_detail ? 0.15 : 0.5;
  constexpr double ample_strength = 20;
  return finding.worth *
         (finding.enforced
              ? 1
              : if_observed * std::min(1.0, std::sqrt(finding.support.strength / ample_strength)));
}

/// A type's enforced lines are checked in many functions. The authors' assertions are the contract,
/// and so are the preconditions that the code implies.
bool is_always_kept(const Finding& finding, const Place& place) {
  return finding.enforced && (place.kind == PointKind::object || finding.asserted ||
                              (base::is_among(place.kind, {PointKind::entry, PointKind::order}) &&
                               finding.kind.reason != Reason::samples));
}

} // namespace

void limit_length(Points& points) {
  std::map<Place, std::vector<const Finding*>> sections;
  size_t functions = 0;
  for (const auto& [place, point] : points) {
    functions += place.kind == PointKind::entry ? 1 : 0;
    for (const Finding& finding : point.findings) {
      if (point.point->footprint.is_known && !is_always_kept(finding, place)) {
        sections[place].push_back(&finding);
      }
    }
  }
  std::vector<std::pair<double, const Finding*>> ranked;
  for (auto& [place, findings] : sections) {
    std::ranges::stable_sort(findings, std::greater(),
                             [](const Finding* each) { return value_of(*each); });
    for (size_t rank = 0; rank < findings.size(); ++rank) {
      ranked.emplace_back(value_of(*findings[rank]) * std::pow(decay, rank), findings[rank]);
    }
  }
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.first; });
  std::set<const Finding*> dropped;
  for (size_t i = std::max(least_lines, lines_for_a_function * functions); i < ranked.size(); ++i) {
    dropped.insert(ranked[i].second);
  }
  for (auto& [place, point] : points) {
    std::vector<Finding> rest;
    std::ranges::copy_if(point.findings, std::back_inserter(rest),
                         [&](const Finding& each) { return !dropped.contains(&each); });
    point.findings = std::move(rest);
  }
}

} // namespace tacit::inference
