// The features predict a line's risk on real inputs, as fitted on other programs. That says little
// about which points the next test-like run will break: where few runs arrive, a line is less
// certain, but it is also tested less often. So the features only rank the lines within a point,
// and every line is at first expected to raise as many alarms as any other.
//
// The alarms in the held-out folds then correct that three times: for a line's exactness, for its
// kind, and for its point. Each correction is shrunk toward 1, so a group with few lines and few
// alarms stays near what was expected.
#include "inference/select/risk.h"

#include <cassert>
#include <cmath>

namespace tacit::inference {

using namespace trace;

namespace {

/// The prior's weight, as a number of alarms.
constexpr double weight_of_prior = 3;
constexpr double weight_of_coarser_groups = 1;

Exactness exactness_of(const LineKind& kind) {
  if (kind.is_in_code || kind.topic == Topic::modifies || kind.reason != Reason::samples) {
    return Exactness::from_code;
  }
  const bool is_exact =
      base::is_among(kind.topic, {Topic::equation, Topic::null}) || spans_calls(kind.point);
  return is_exact && kind.source != PremiseSource::data ? Exactness::exact : Exactness::loose;
}

/// The features were fitted to larger inputs. Among runs that are alike, the next is as likely as
/// any other to hold the extreme that breaks an inequality. An exact line has no such weakness, and
/// one that the code suggests hardly ever breaks.
double prior_for(Exactness exactness) {
  constexpr std::array<double, 3> priors{1, 0.1, 0.05};
  return priors.at(static_cast<size_t>(exactness));
}

/// The lines of one kind at one point.
struct LineGroup {
  const PointFindings* point = nullptr;
  LineKind kind;
  double lines = 0;
  double log_risk = 0; ///< summed over the lines, by their features
  std::vector<size_t> folds_of_alarms;
};

std::vector<LineGroup> line_groups(const Points& points, double least_merit) {
  std::vector<LineGroup> groups;
  for (const auto& [place, point] : points) {
    // Without the code, the worths already allow for the risks.
    if (!point.point->footprint.is_known) {
      continue;
    }
    std::map<LineKind, LineGroup> kinds;
    const auto group_of = [&, at = &point](const LineKind& kind) -> LineGroup& {
      return kinds.try_emplace(kind, LineGroup{.point = at, .kind = kind}).first->second;
    };
    for (const Finding& finding : point.findings) {
      if (finding.may_be_enforced && finding.merit > least_merit) {
        LineGroup& group = group_of(finding.kind);
        ++group.lines;
        group.log_risk += std::log(finding.worth / finding.merit);
      }
    }
    for (const Alarm& alarm : point.alarms) {
      if (alarm.merit > least_merit) {
        group_of(alarm.kind).folds_of_alarms.push_back(fold_of(alarm.run));
      }
    }
    for (auto& [kind, group] : kinds) {
      groups.push_back(std::move(group));
    }
  }
  return groups;
}

struct AlarmCount {
  double raised = 0;
  double expected = 0;
};

/// For each group, with all the alarms expected to spread evenly over the lines.
std::vector<AlarmCount> alarms_without(size_t fold, std::span<const LineGroup> groups) {
  std::vector<AlarmCount> counts;
  double alarms = 0;
  double lines = 0;
  for (const LineGroup& group : groups) {
    const auto raised = static_cast<double>(
        std::ranges::count_if(group.folds_of_alarms, [&](size_t each) { return each != fold; }));
    counts.push_back({raised, group.lines});
    alarms += raised;
    lines += group.lines;
  }
  for (AlarmCount& count : counts) {
    count.expected *= alarms / std::max(lines, 1.0);
  }
  return counts;
}

/// Pools the groups by a key, and multiplies what is expected of each by its pool's factor.
template <typename KeyOf, typename FactorOf>
auto fit_factors(std::span<const LineGroup> groups, std::span<AlarmCount> counts, KeyOf key_of,
                 FactorOf factor_of) {
  using Key = std::invoke_result_t<KeyOf, const LineGroup&>;
  std::map<Key, AlarmCount> pools;
  for (size_t i = 0; i < groups.size(); ++i) {
    AlarmCount& pool = pools[key_of(groups[i])];
    pool.raised += counts[i].raised;
    pool.expected += counts[i].expected;
  }
  std::map<Key, double> factors;
  for (const auto& [key, pool] : pools) {
    factors[key] = factor_of(key, pool);
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    counts[i].expected *= factors.at(key_of(groups[i]));
  }
  return factors;
}

/// Each point is taken to have one more line, of the typical risk.
std::map<const PointFindings*, double> normalization_of(std::span<const LineGroup> groups) {
  std::map<const PointFindings*, LineGroup> points;
  LineGroup all;
  for (const LineGroup& group : groups) {
    for (LineGroup* sum : {&points[group.point], &all}) {
      sum->lines += group.lines;
      sum->log_risk += group.log_risk;
    }
  }
  const double typical = all.log_risk / std::max(all.lines, 1.0);
  std::map<const PointFindings*, double> normalization;
  for (const auto& [point, sum] : points) {
    normalization[point] = std::exp(typical - (sum.log_risk + typical) / (sum.lines + 1));
  }
  return normalization;
}

template <typename Key>
double factor_in(const std::map<Key, double>& factors, const Key& key) {
  const auto found = factors.find(key);
  return found == factors.end() ? 1 : found->second;
}

} // namespace

Risks::Risks(const Points& points, double least_merit) {
  const std::vector<LineGroup> groups = line_groups(points, least_merit);
  normalization_ = normalization_of(groups);
  const auto from_prior = [](Exactness exactness, const AlarmCount& pool) {
    return (pool.raised + weight_of_prior * prior_for(exactness)) /
           (pool.expected + weight_of_prior);
  };
  const auto from_coarser = [](const auto& /*key*/, const AlarmCount& pool) {
    return (pool.raised + weight_of_coarser_groups) / (pool.expected + weight_of_coarser_groups);
  };
  for (size_t fold = 0; fold <= no_fold; ++fold) {
    std::vector<AlarmCount> counts = alarms_without(fold, groups);
    Factors& factors = without_fold_.at(fold);
    factors.by_exactness = fit_factors(
        groups, counts, [](const LineGroup& of) { return exactness_of(of.kind); }, from_prior);
    factors.by_kind =
        fit_factors(groups, counts, [](const LineGroup& of) { return of.kind; }, from_coarser);
    factors.by_point =
        fit_factors(groups, counts, [](const LineGroup& of) { return of.point; }, from_coarser);
  }
  size_t alarms = 0;
  size_t with_lines = 0;
  for (const LineGroup& group : groups) {
    alarms += group.folds_of_alarms.size();
    with_lines += group.lines > 0 ? 1 : 0;
  }
  alarms_of_group_ = static_cast<double>(alarms + 1) / static_cast<double>(with_lines + 1);
}

double Risks::of(const PointFindings& point, const LineKind& kind, size_t fold) const {
  assert(fold <= no_fold && "there is no such fold");
  if (!point.point->footprint.is_known) {
    return 1;
  }
  const Factors& factors = without_fold_.at(fold);
  return factor_in(normalization_, &point) * factor_in(factors.by_exactness, exactness_of(kind)) *
         factor_in(factors.by_kind, kind) * factor_in(factors.by_point, &point);
}

double Risks::alarms_of_line(const LineKind& kind) const {
  return std::min(1.0, factor_in(without_fold_.at(no_fold).by_exactness, exactness_of(kind)) *
                           alarms_of_group_);
}

} // namespace tacit::inference
