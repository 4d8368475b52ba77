#include "inference/select/instances.h"

#include "spec/expr/binder.h"
#include "spec/expr/printer.h"
#include "spec/logic/evaluator.h"
#include "spec/match/templates.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

struct Instance {
  PointFindings* point;
  Samples samples;

  [[nodiscard]] bool agrees_with(const std::string& line) const {
    if (std::ranges::any_of(point->findings,
                            [&](const Finding& each) { return print(each.expr) == line; })) {
      return true;
    }
    const Expr bound = parse_and_bind(line, *samples.point);
    return bound != nullptr && samples.retention == Retention::complete &&
           count_truths(evaluate_condition(bound, samples.block)).violated == 0;
  }
};

PointFindings take_common_lines(std::span<const Instance> instances) {
  PointFindings common{instances[0].point->point};
  std::map<std::string, Finding> lines;
  for (const Instance& instance : instances) {
    std::ranges::copy(instance.point->descriptions, std::back_inserter(common.descriptions));
    for (const Finding& finding : instance.point->findings) {
      const auto [entry, is_new] = lines.try_emplace(print(finding.expr), finding);
      const uint64_t samples =
          finding.support.samples + (is_new ? 0 : entry->second.support.samples);
      entry->second = finding.score > entry->second.score ? finding : entry->second;
      entry->second.support.samples = samples;
    }
  }
  for (auto& [text, finding] : lines) {
    if (std::ranges::all_of(
            instances, [&line = text](const Instance& each) { return each.agrees_with(line); })) {
      finding.expr =
          finding.topic == Topic::modifies ? finding.expr : parse_and_bind(text, *common.point);
      common.findings.push_back(finding);
      for (const Instance& instance : instances) {
        std::erase_if(instance.point->findings,
                      [&line = text](const Finding& each) { return print(each.expr) == line; });
      }
    }
  }
  std::erase_if(common.findings, [](const Finding& each) { return each.expr == nullptr; });
  return common;
}

} // namespace

void join_instances(Points& points, const Evidence& evidence) {
  const auto places = evidence.places();
  const Runs runs = evidence.runs();
  std::map<Place, std::vector<Place>> templates;
  for (const auto& [place, point] : points) {
    if (const std::string general = template_of(place.owner);
        !general.empty() && point.point->footprint.is_known) {
      templates[{place.kind, general, place.file, place.label}].push_back(place);
    }
  }
  for (const auto& [general, members] : templates) {
    if (members.size() > 1) {
      std::vector<Instance> instances;
      for (const Place& place : members) {
        instances.push_back({&points.at(place), gather(places.at(place), runs)});
      }
      points[general] = take_common_lines(instances);
    }
  }
}

} // namespace tacit::inference
