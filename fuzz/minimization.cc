#include "fuzz/minimization.h"

#include "spec/file/spec_file.h"

namespace tacit::fuzz {

using namespace base;
using namespace spec;

namespace {

Inputs inputs_at(const std::set<triage::Position>& positions, const Inputs& all) {
  Inputs inputs;
  std::ranges::transform(positions, std::back_inserter(inputs),
                         [&](triage::Position each) { return all[each.first]; });
  return inputs;
}

} // namespace

MinimizedCorpus minimize_corpus(InputSource& source, const Refutation& found, double seconds) {
  const auto runs_for_budget = static_cast<size_t>(1 / inference::InferSettings().false_alarms);
  const Deadline& clock = source.deadline();
  const double end = clock.elapsed() + seconds;
  const auto infer = [&](const std::set<triage::Position>& positions) {
    inference::Evidence evidence;
    source.record(inputs_at(positions, found.training), trace::drop_spares, evidence.consumer(),
                  Deadline::was_interrupted);
    return parse_spec(print_spec(inference::infer(evidence, {}).spec), "");
  };
  const auto check = [&](const Spec& spec) {
    source.show_progress("choosing the inputs to keep");
    checker::Report report = check_inputs(source, spec, found.training, Deadline::was_interrupted);
    for (checker::RunReport& each : report.runs) {
      each.run.position.second = 0; // an input is kept with all its runs
    }
    return report;
  };
  triage::Reduction reduction =
      triage::reduce(parse_spec(print_spec(found.inferred.spec), ""),
                     {infer, check, [&] { return clock.elapsed() > end; }, runs_for_budget});
  if (Deadline::was_interrupted() || reduction.runs.empty()) {
    return {found.training};
  }
  std::set<triage::Position> positions;
  std::ranges::transform(reduction.runs, std::inserter(positions, positions.end()),
                         &trace::Run::position);
  return {inputs_at(positions, found.training), std::move(reduction)};
}

} // namespace tacit::fuzz
