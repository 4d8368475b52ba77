#include "inference/infer.h"

#include "base/parallel.h"
#include "inference/select/folding.h"
#include "inference/select/kept_lines.h"
#include "inference/select/oracle.h"
#include "inference/select/redundancy.h"
#include "spec/match/inheritance.h"

#include <algorithm>
#include <atomic>

#include <fmt/format.h>
#include <unordered_set>

namespace tacit::inference {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

using Points = std::map<Place, PointFindings>;

Points search_everywhere(const Evidence& evidence, const InferSettings& settings) {
  const std::map<Place, std::vector<const Variant*>> places = evidence.places();
  const Runs runs = evidence.runs();
  Points points;
  std::vector<std::pair<const std::vector<const Variant*>*, PointFindings*>> jobs;
  jobs.reserve(places.size());
  for (const auto& [place, variants] : places) {
    jobs.emplace_back(&variants, &points[place]);
  }
  // With the largest first, the threads finish at about the same time.
  std::ranges::stable_sort(jobs, std::greater(),
                           [](const auto& job) { return job.first->front()->bytes; });
  std::atomic<size_t> next = 0;
  parallel_for(jobs.size(), [&](size_t /*any*/) {
    const size_t i = next++;
    settings.progress("searching", i, jobs.size());
    *jobs[i].second = search(gather(*jobs[i].first, runs), settings.all);
  });
  return points;
}

Calibration choose_enforced(Points& points, size_t runs, double budget) {
  std::vector<double> alarms(runs);
  for (const auto& [place, point] : points) {
    for (const auto& [run, score] : point.alarms) {
      alarms[run] = std::max(alarms[run], as_from_all_runs(score, run, runs));
    }
  }
  const Calibration calibration = calibrate(alarms, budget);
  for (auto& [place, point] : points) {
    for (Finding& finding : point.findings) {
      finding.enforced = finding.support.score > calibration.threshold;
    }
  }
  return calibration;
}

std::vector<Finding> inherited_by(const Point& point, const Points& points) {
  std::vector<Finding> inherited;
  for (const Place& place : places_above(point)) {
    const auto above = points.find(place);
    for (const Finding& finding :
         above == points.end() ? std::span<const Finding>() : above->second.findings) {
      for (const Expr& fact : inherit(finding.expr, place, point)) {
        inherited.push_back({fact, finding.topic, finding.support, finding.enforced});
      }
    }
  }
  return inherited;
}

/// Each job gets a prover. What Z3 has seen may sway where it gives up, so the jobs must not depend
/// on the threads. Starting Z3 takes longer than a small point does, so those share.
std::vector<std::vector<PointFindings*>> pruning_jobs(Points& points, int level) {
  constexpr size_t findings_in_job = 200;
  std::vector<std::vector<PointFindings*>> jobs;
  size_t size = findings_in_job;
  for (auto& [place, point] : points) {
    if ((!is_in_function(place.kind)      ? 0
         : place.kind == PointKind::entry ? 1
                                          : 2) != level ||
        point.findings.empty() || spans_calls(place.kind)) {
      continue;
    }
    size += point.findings.size();
    if (size > findings_in_job) {
      jobs.emplace_back();
      size = point.findings.size();
    }
    jobs.back().push_back(&point);
  }
  return jobs;
}

/// From the top down, so that each fact stays at the highest place where it holds.
size_t remove_all_redundant(Points& points, const InferSettings& settings) {
  std::atomic<size_t> done = 0;
  std::atomic<size_t> crowded = 0;
  for (int level = 0; level <= 2; ++level) {
    const std::vector<std::vector<PointFindings*>> jobs = pruning_jobs(points, level);
    parallel_for(jobs.size(), [&](size_t i) {
      Prover prover;
      for (PointFindings* point : jobs[i]) {
        settings.progress("pruning", done++, points.size());
        crowded += remove_redundant(*point, inherited_by(*point->point, points), prover) ? 1 : 0;
      }
    });
  }
  return crowded;
}

/// A function whose result is known exactly has no other relations worth a line.
void remove_plain_relations(Points& points) {
  const auto gives_result = [](const Finding& each) {
    return each.enforced && each.expr->op == Op::equal &&
           std::ranges::any_of(each.expr->operands,
                               [](const Expr& side) { return side->name == "return"; });
  };
  for (auto& [place, point] : points) {
    const auto exit = place.kind == PointKind::relation
                          ? points.find({PointKind::exit, place.owner, place.file})
                          : points.end();
    if (exit != points.end() && std::ranges::any_of(exit->second.findings, gives_result)) {
      point.findings.clear();
    }
  }
}

/// The shortest ending of the place's path that no namesake's path has.
Place with_short_file(Place place, const std::multimap<std::string, std::string>& files) {
  const auto [first, last] = files.equal_range(place.owner);
  for (size_t slash = place.file.rfind('/'); slash != std::string::npos && slash > 0;
       slash = place.file.rfind('/', slash - 1)) {
    const std::string ending = place.file.substr(slash + 1);
    if (std::none_of(first, last, [&](const auto& each) {
          return each.second != place.file && path_ends_with(each.second, ending);
        })) {
      place.file = ending;
      break;
    }
  }
  return place;
}

Provenance provenance_from(const Coverage& coverage) {
  constexpr size_t max_to_test = 100;
  Provenance provenance{coverage.programs, coverage.reached(), {}, coverage.gaps()};
  if (const size_t count = provenance.to_test.size(); count > max_to_test) {
    provenance.to_test.resize(max_to_test);
    provenance.to_test.push_back(fmt::format("and {} more", count - max_to_test));
  }
  std::set<std::string> paths = coverage.type_files;
  for (const auto& [key, function] : coverage.functions) {
    paths.insert(key.first);
  }
  paths.erase("");
  std::multimap<std::string, std::string> by_name;
  for (const std::string& path : paths) {
    by_name.emplace(path.substr(path.rfind('/') + 1), path);
  }
  for (const auto& [name, path] : by_name) {
    provenance.sources.push_back(with_short_file({.owner = name, .file = path}, by_name).file);
  }
  return provenance;
}

} // namespace

Inferred infer(const Evidence& evidence, const InferSettings& settings, const Spec& old) {
  Inferred result;
  KeptLines kept(old);
  result.spec.provenance = provenance_from(evidence.coverage());
  result.spec.runs = evidence.runs().size();
  result.spec.sampling = evidence.sampling();
  Points points = search_everywhere(evidence, settings);
  const Calibration calibration = choose_enforced(points, result.spec.runs, settings.false_alarms);
  result.spec.false_alarms = calibration.false_alarms;
  result.runs_needed = calibration.runs_needed;
  for (auto& [place, point] : points) {
    std::erase_if(point.findings, [&](const Finding& each) {
      return !each.enforced && !each.support.is_notable && !settings.all;
    });
  }
  if (!settings.all) {
    remove_plain_relations(points);
    result.crowded_points = remove_all_redundant(points, settings);
  }
  std::multimap<std::string, std::string> files;
  for (const auto& [place, point] : points) {
    files.emplace(place.owner, place.file);
  }
  for (auto& [place, point] : points) {
    result.thinned_points += point.reach == Reach::complete ? 0 : 1;
    result.wide_points += point.is_wide ? 1 : 0;
    const Place named = with_short_file(place, files);
    result.profile.add(named, std::move(point.spreads));
    kept.remove_from(point.findings, named);
    kept.remove_from(point.others, named);
    std::vector<Finding> lines =
        settings.all ? std::move(point.findings) : fold(std::move(point.findings));
    std::ranges::move(point.others, std::back_inserter(lines));
    std::unordered_set<uint64_t> seen;
    for (const Finding& line : lines) {
      if (seen.insert(line.expr->hash).second) {
        result.spec.invariants.push_back({named, line.expr, line.enforced, false, line.support.runs,
                                          line.support.samples, line.grounds(), line.has_gaps});
      }
    }
  }
  for (const Unsteady& variable : evidence.unsteady()) {
    result.spec.unsteady.push_back({with_short_file(variable.place, files), variable.name});
  }
  kept.add_to(result.spec);
  return result;
}

} // namespace tacit::inference
