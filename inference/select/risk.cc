// The features give a line's risk as other programs have shown it. In this one, some kinds of line
// may be false more often, or less. So the alarms that a kind raised in the held-out folds are
// compared with its share of the risk that the features give. A kind with few of either stays near
// that.
#include "inference/select/risk.h"

#include <numeric>

namespace tacit::inference {

using namespace trace;

namespace {

/// As many alarms as this outweigh what the features say.
constexpr double weight_of_prior = 3;

Exactness exactness_of(const LineKind& kind) {
  if (kind.is_in_code || kind.topic == Topic::modifies || kind.reason != Reason::samples) {
    return Exactness::from_code;
  }
  const bool is_exact =
      base::is_among(kind.topic, {Topic::equation, Topic::null}) || spans_calls(kind.point);
  return is_exact && kind.source != Source::data ? Exactness::exact : Exactness::loose;
}

/// The features were fitted to larger inputs. Among runs that are alike, the next is as likely as
/// any other to hold the extreme that breaks an inequality. An exact line has no such weakness, and
/// one that the code suggests hardly ever breaks.
double prior_for(Exactness exactness) {
  constexpr std::array<double, 3> priors{1, 0.1, 0.05};
  return priors.at(static_cast<size_t>(exactness));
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
    if (finding.merit > 0) {
      groups_ += seen.insert(finding.kind).second ? 1 : 0;
      kinds_[exactness_of(finding.kind)].risk += finding.worth / finding.merit;
      all_.risk += finding.worth / finding.merit;
    }
  }
  for (const Alarm& alarm : point.alarms) {
    ++kinds_[exactness_of(alarm.kind)].alarms.at(fold_of(alarm.run));
    ++all_.alarms.at(fold_of(alarm.run));
  }
}

double Risks::of(const LineKind& kind, size_t fold) const {
  const auto found = kinds_.find(exactness_of(kind));
  if (found == kinds_.end()) {
    return 1;
  }
  const double usual =
      all_.risk == 0 ? 0 : found->second.risk * all_.alarms_without(fold) / all_.risk;
  return (found->second.alarms_without(fold) + weight_of_prior * prior_for(found->first)) /
         (usual + weight_of_prior);
}

double Risks::alarms_of_line(const LineKind& kind) const {
  return std::min(1.0, of(kind, no_fold) * (all_.alarms_without(no_fold) + 1) /
                           static_cast<double>(groups_ + 1));
}

} // namespace tacit::inference
