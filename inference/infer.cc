// Inference is the passes at the end of this file. The search finds what holds at each point, with
// its support and its worth. Selection weighs each kind's risk, and sets one threshold on worth
// for risk for the whole program. What is neither enforced nor notable goes, and so does what
// follows from the rest. What is left is combined into lines, cut to a length that people read, and
// joined with the old spec. Last, the lines are checked on the training runs, as they will be read.
#include "inference/infer.h"

#include "base/parallel.h"
#include "inference/select/calibration.h"
#include "inference/select/cases.h"
#include "inference/select/combining.h"
#include "inference/select/details.h"
#include "inference/select/final_check.h"
#include "inference/select/instances.h"
#include "inference/select/kept_lines.h"
#include "inference/select/known_names.h"
#include "inference/select/length.h"
#include "inference/select/measured_worth.h"
#include "inference/select/redundancy.h"
#include "inference/select/risk.h"
#include "inference/select/source_names.h"
#include "inference/select/stability.h"
#include "spec/expr/binder.h"
#include "spec/expr/spelling.h"
#include "spec/file/laws.h"
#include "spec/file/ranking.h"
#include "spec/match/inheritance.h"
#include "spec/match/matching.h"
#include "spec/match/templates.h"
#include "spec/match/walks.h"
#include "trace/model/measures.h"

#include <algorithm>
#include <atomic>

#include <cmath>
#include <fmt/format.h>

namespace tacit::inference {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// The paths of the files that have something of each name.
using Files = std::multimap<std::string, std::string>;

std::vector<OldLine> old_lines_at(const PointPtr& point, const Spec& old, Matcher& matcher) {
  std::vector<OldLine> lines;
  for (const BoundLine& line : matcher.lines_at(point)) {
    const std::string& owner = old.invariants[line.index].place.owner;
    if (owner == point->owner || owner == template_of(point->owner)) {
      lines.push_back({line.index, line.expr});
    }
  }
  return lines;
}

/// The folds can only show how a line fares on runs like the tests. What it takes to hold on real
/// inputs was fitted, for the default budget, to other programs: see features.def.
double least_merit_for(double budget) {
  return InferSettings::default_false_alarms / budget;
}

bool is_measured_by_mutants(const InferSettings& settings) {
  return settings.previous != nullptr && !settings.previous->faults.empty();
}

Points search_everywhere(const Evidence& evidence, const InferSettings& settings, const Spec& old) {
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
                           [](const auto& job) { return job.first->front()->rows.bytes(); });
  const ProgramFacts program_facts = program_facts_of(evidence);
  Matcher matcher(old);
  // What caught a mutant may be of any merit.
  const double least_merit =
      is_measured_by_mutants(settings) ? 0 : least_merit_for(settings.false_alarms);

  std::atomic<size_t> next = 0;
  parallel_for(jobs.size(), [&](size_t /*any*/) {
    const size_t i = next++;
    settings.progress("searching", i, jobs.size());
    Samples samples = gather(*jobs[i].first, runs);
    std::vector<OldLine> old_lines = old_lines_at(samples.point, old, matcher);
    *jobs[i].second = search(std::move(samples), {settings.all, program_facts, std::move(old_lines),
                                                  settings.weights, least_merit});
    for (const Variant* variant : *jobs[i].first) {
      jobs[i].second->descriptions.push_back(*variant->points.begin());
    }
  });
  return points;
}

double least_merit_at(const Point& point, double budget) {
  return point.footprint.is_known ? least_merit_for(budget) : 0;
}

void choose_enforced(Points& points, const Runs& all, const InferSettings& settings,
                     Inferred& result) {
  const size_t runs = result.spec.runs;

  const auto was_drawn = [&](size_t run) {
    return settings.drawn.empty() ||
           std::ranges::binary_search(settings.drawn, all[run].first, {}, &Runs::value_type::first);
  };
  for (auto& [place, point] : points) {
    std::erase_if(point.alarms, [&](const Alarm& each) { return !was_drawn(each.run); });
  }
  const Risks risks(points, least_merit_for(settings.false_alarms));
  std::vector<double> alarms(runs);
  for (const auto& [place, point] : points) {
    for (const auto& [run, kind, merit] : point.alarms) {
      if (kind.reason == Reason::assertion ||
          merit > least_merit_at(*point.point, settings.false_alarms)) {
        const double score = merit / risks.of(point, kind, fold_of(run));
        alarms[run] = std::max(alarms[run], as_from_all_runs(score, run, runs));
      }
    }
  }
  std::vector<double> of_drawn;
  for (size_t run = 0; run < runs; ++run) {
    if (was_drawn(run)) {
      of_drawn.push_back(alarms[run]);
    }
  }
  const bool is_measured = is_measured_by_mutants(settings);
  const double budget = settings.false_alarms;
  const double kept_back = is_measured ? mutant_budget_share * budget : 0;
  const Calibration calibration = calibrate(of_drawn, budget - kept_back);

  for (auto& [place, point] : points) {
    for (Finding& finding : point.findings) {
      constexpr double clear_margin = 3;
      constexpr double clear_worth = 0.5;
      const double least = least_merit_at(*point.point, budget);
      finding.score = finding.merit / risks.of(point, finding.kind, no_fold);
      const auto passes_by = [&](double margin) {
        return finding.may_be_enforced &&
               (finding.kind.reason == Reason::assertion ||
                (finding.merit > margin * least && finding.score > margin * calibration.threshold));
      };
      finding.enforced = passes_by(1);
      finding.is_clear_cut = passes_by(clear_margin) && finding.worth > clear_worth;
    }
  }
  result.spec.false_alarms = calibration.false_alarms;
  result.runs_needed = calibrate(of_drawn, budget).runs_needed;
  if (std::optional<FalseAlarms>& rate = result.spec.false_alarms; rate && is_measured) {
    const Risks of_all(points, /*least_merit=*/0);
    const double spent =
        enforce_mutant_killers(points, *settings.previous, of_all, of_drawn.size(),
                               std::clamp(budget - rate->estimate, 0.0, kept_back));
    rate = {budget, rate->estimate + spent, std::min(1.0, rate->upper + spent)};
  }
}

/// A line that is not enforced is still shown if it came near that.
void remove_unremarkable(Points& points) {
  constexpr double least_merit_to_show = 0.2;
  for (auto& [place, point] : points) {
    const double least = point.point->footprint.is_known ? least_merit_to_show : 0;
    std::erase_if(point.findings, [&](const Finding& each) {
      return !each.enforced &&
             (!each.support.is_notable || each.needs_larger_runs || each.merit < least);
    });
  }
}

/// A type's line is only checked around the outermost call, so the function whose guard keeps it
/// true says so too.
bool is_kept_by_a_guard(const Finding& of_type, const Expr& fact, const Point& point) {
  return of_type.kind.reason == Reason::hint && point.kind == PointKind::exit &&
         columns_of(fact).size() > 1 && std::ranges::all_of(columns_of(fact), [&](size_t column) {
           const Variable& variable = point.variables[column];
           return !variable.original && (variable.touches & written_here) != 0;
         });
}

std::vector<Finding> inherited_by(const Point& point, const Points& points) {
  std::vector<Finding> inherited;
  for (const Place& place : places_above(point)) {
    const auto above = points.find(place);
    for (const Finding& finding :
         above == points.end() ? std::span<const Finding>() : above->second.findings) {
      for (const Expr& fact : inherit(finding.expr, place, point)) {
        if (is_kept_by_a_guard(finding, fact, point)) {
          continue;
        }
        inherited.push_back({fact, finding.topic, finding.support, finding.enforced});
      }
    }
  }
  return inherited;
}

/// A point inherits from those of lower levels.
int level_of(PointKind kind) {
  if (!is_in_function(kind)) {
    return 0;
  }
  return kind == PointKind::entry ? 1 : 2;
}

/// Each job gets a prover. What Z3 has seen may sway where it gives up, so the jobs must not depend
/// on the threads. Starting Z3 takes longer than a small point does, so those share.
std::vector<std::vector<PointFindings*>> pruning_jobs(Points& points, int level) {
  constexpr size_t findings_in_job = 200;
  std::vector<std::vector<PointFindings*>> jobs;
  size_t size = findings_in_job;
  for (auto& [place, point] : points) {
    if (level_of(place.kind) != level || point.findings.empty() || spans_calls(place.kind)) {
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
           std::ranges::any_of(each.expr->operands, is_result);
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
Place with_short_file(Place place, const Files& files) {
  place = place_in_spec(std::move(place));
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
  Files by_name;
  for (const std::string& path : paths) {
    by_name.emplace(path.substr(path.rfind('/') + 1), path);
  }
  for (const auto& [name, path] : by_name) {
    provenance.sources.push_back(with_short_file({.owner = name, .file = path}, by_name).file);
  }
  return provenance;
}

Files files_of(const Points& points) {
  Files files;
  for (const auto& [place, point] : points) {
    files.emplace(place.owner, place.file);
  }
  return files;
}

void note_spreads_and_limits(Points& points, const Files& files, Inferred& result) {
  for (auto& [place, point] : points) {
    result.thinned_points += point.retention == Retention::complete ? 0 : 1;
    result.wide_points += point.is_wide ? 1 : 0;
    if (!is_walk(*point.point)) {
      result.profile.add(with_short_file(place, files), std::move(point.spreads));
    }
  }
}

/// A bound `modifies` lists all that stays, which is not how the spec says it.
void write_modifies(Points& points) {
  for (auto& [place, point] : points) {
    for (std::vector<Finding>* findings : {&point.findings, &point.others}) {
      for (Finding& finding : *findings) {
        finding.expr = finding.topic == Topic::modifies ? modifies_of(*point.point) : finding.expr;
      }
    }
  }
}

void spell_unambiguously(Points& points) {
  for (auto& [place, point] : points) {
    for (std::vector<Finding>* findings : {&point.findings, &point.others}) {
      for (Finding& finding : *findings) {
        finding.expr = unambiguous(finding.expr, *point.point, point.descriptions);
      }
    }
  }
}

void remove_kept(Points& points, const Files& files, KeptLines& kept) {
  for (auto& [place, point] : points) {
    kept.remove_from(point.findings, with_short_file(place, files));
    kept.remove_from(point.others, with_short_file(place, files));
  }
}

/// Returns the ids of the lines that are clear-cut.
std::set<std::string> add_lines(const Points& points, const Files& files, Spec& spec) {
  std::set<std::string> clear_cut;
  for (const auto& [place, point] : points) {
    const Place named = with_short_file(place, files);
    ExprSet seen;
    for (const std::vector<Finding>* findings : {&point.findings, &point.others}) {
      for (const Finding& each : *findings) {
        if (seen.insert(each.expr).second) {
          spec.invariants.push_back({.place = named,
                                     .expr = each.expr,
                                     .enforced = each.enforced,
                                     .runs = each.support.runs,
                                     .samples = each.support.samples,
                                     .justification = each.justification(),
                                     .has_gaps = each.has_gaps,
                                     .is_detail = each.is_detail,
                                     .asserted = each.asserted,
                                     .is_guarded = each.is_guarded});
          if (each.is_clear_cut) {
            clear_cut.insert(spec.invariants.back().id());
          }
        }
      }
    }
  }
  return clear_cut;
}

void add_unsteady(const Evidence& evidence, const Files& files, Spec& spec) {
  for (const Unsteady& variable : evidence.unsteady()) {
    spec.unsteady.push_back({with_short_file(variable.place, files), variable.path});
  }
}

} // namespace

Inferred infer(const Evidence& evidence, const InferSettings& settings,
               const std::function<Spec()>& read_old) {
  Inferred result{.spec = {.runs = evidence.runs().size(),
                           .sampling = evidence.sampling(),
                           .provenance = provenance_from(evidence.coverage())}};

  const Spec staying =
      settings.previous == nullptr || settings.all ||
              (!settings.previous->faults.empty() && !settings.previous->is_guided_by_mutants)
          ? Spec()
          : reusable_lines(*settings.previous, result.spec, settings.false_alarms);
  Points points = search_everywhere(evidence, settings, staying);
  note_spreads_and_limits(points, files_of(points), result);
  result.profile.exits = evidence.exits();
  result.profile.facts = evidence.facts();
  choose_enforced(points, evidence.runs(), settings, result);
  write_modifies(points);
  if (!settings.all) {
    remove_unremarkable(points);
    for (auto& [place, point] : points) {
      join_cases(point);
    }
    remove_plain_relations(points);
    remove_arithmetic_on_flags(points);
    result.crowded_points = remove_all_redundant(points, settings);
    join_instances(points, evidence);
  }
  mark_details(points);
  spell_unambiguously(points);
  const Files files = files_of(points);
  Spec old = read_old();
  const Spec laws = take_laws(old); // no trace can show or refute one
  KeptLines kept(old);
  // A person's decision may be on a line with numbers, or with their names.
  remove_kept(points, files, kept);
  result.spec.constants = name_constants(points, evidence);
  remove_kept(points, files, kept);
  if (!settings.all) {
    for (auto& [place, point] : points) {
      combine_lines(point);
    }
    limit_length(points);
  }
  const std::set<std::string> clear_cut = add_lines(points, files, result.spec);
  keep_stable_lines(staying, points, clear_cut, result.spec);
  drop_refuted_lines(evidence, result.spec);
  add_unsteady(evidence, files, result.spec);
  kept.add_to(result.spec);
  result.spec.typedefs = typedefs_in(evidence);
  apply_typedefs(result.spec);
  result.spec.faults = old.faults;
  drop_stale_faults(result.spec);
  result.spec.is_guided_by_mutants = !result.spec.faults.empty();
  result.spec.provenance.known = known_names(evidence, result.spec);
  add_laws(result.spec, laws);
  return result;
}

} // namespace tacit::inference
