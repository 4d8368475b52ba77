// A line that n of N runs reach is broken by about c / n of the new runs that reach it, and so by
// c / N of all, where c depends on how often lines of its kind are false. So a kind's alarms in the
// held-out folds are compared with those that as many lines of all kinds had. A kind with few of
// either stays near what is expected of it beforehand.
#include "inference/select/risk.h"

#include <numeric>

namespace tacit::inference {

using namespace trace;

namespace {

/// As many alarms as this outweigh what is expected beforehand.
constexpr double weight_of_prior = 3;

/// What the code decides is safer than what its callers do, and than what the data suggested.
double prior_for(const LineKind& kind) {
  constexpr double of_code = 0.05;
  constexpr double of_inputs = 3;
  constexpr double of_data = 2;
  if (kind.topic == Topic::modifies || kind.is_in_code || kind.reason != Reason::samples) {
    return of_code;
  }
  return (kind.is_about_inputs ? of_inputs : 1) * (kind.source == Source::data ? of_data : 1);
}

} // namespace

double Risks::Record::alarms_without(size_t fold) const {
  return std::accumulate(alarms.begin(), alarms.end(), 0.0) -
         (fold == no_fold ? 0 : alarms.at(fold));
}

void Risks::add(const PointFindings& point) {
  // Without the code, the worths already allow for the risks.
  if (!point.point->footprint.is_known) {
    return;
  }
  for (std::set<LineKind> seen; const Finding& finding : point.findings) {
    if (finding.worth > 0) {
      groups_ += seen.insert(finding.kind).second ? 1 : 0;
      ++kinds_[finding.kind].lines;
      ++all_.lines;
    }
  }
  for (const Alarm& alarm : point.alarms) {
    ++kinds_[alarm.kind].alarms.at(fold_of(alarm.run));
    ++all_.alarms.at(fold_of(alarm.run));
  }
}

double Risks::of(const LineKind& kind, size_t fold) const {
  const auto found = kinds_.find(kind);
  if (found == kinds_.end()) {
    return 1;
  }
  const double usual =
      all_.lines == 0 ? 0 : found->second.lines * all_.alarms_without(fold) / all_.lines;
  return (found->second.alarms_without(fold) + weight_of_prior * prior_for(kind)) /
         (usual + weight_of_prior);
}

double Risks::alarms_of_line(const LineKind& kind) const {
  return std::min(1.0, of(kind, no_fold) * (all_.alarms_without(no_fold) + 1) /
                           static_cast<double>(groups_ + 1));
}

} // namespace tacit::inference
