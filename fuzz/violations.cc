#include "fuzz/violations.h"

#include "base/text.h"

#include <fmt/core.h>

namespace tacit::fuzz {

Violations seek_violations(InputSource& source, const spec::Spec& spec, bool stops_at_first) {
  const size_t most_found = stops_at_first ? 1 : 10;
  constexpr size_t batch = 100;
  Violations result;
  std::set<size_t> broken;
  std::set<size_t> tested;
  const auto is_over = [&] {
    return source.deadline().left() <= 0 || result.found.size() >= most_found;
  };
  const auto check = [&](const Inputs& inputs, const IsOver& is_cut_short) {
    const checker::Report report =
        check_inputs(source, spec, inputs, is_cut_short, /*is_strict=*/false);
    result.checked += report.runs.size();
    result.stale = std::max(result.stale, report.stale.size());
    for (const checker::RunReport& run : report.runs) {
      std::ranges::copy_if(run.tested, std::inserter(tested, tested.end()),
                           [&](size_t line) { return report.lines[line].is_due; });
      if (!run.violations.empty() && !broken.contains(run.violations[0].line) &&
          result.found.size() < most_found) {
        result.found.push_back(
            keep_counterexample(source, report, run.violations[0], inputs[run.run.position.first]));
        // The other lines that the run breaks most likely have the same cause.
        std::ranges::transform(run.violations, std::inserter(broken, broken.end()),
                               &checker::Violation::line);
      }
    }
  };
  source.start();
  check(source.examples(), base::Deadline::was_interrupted);
  check(source.draw_edits(batch), base::Deadline::was_interrupted);
  while (!is_over()) {
    source.show_progress(fmt::format("{} checked, {} found, {:.0f} s left",
                                     base::count_of(result.checked, "run"), result.found.size(),
                                     source.deadline().left()));
    Inputs inputs = source.take_new(is_over);
    std::ranges::move(source.draw_edits(batch), std::back_inserter(inputs));
    check(inputs, is_over);
  }
  source.stop();
  result.enforced = std::ranges::count_if(spec.invariants, &spec::Invariant::enforced);
  result.tested = tested.size();
  return result;
}

} // namespace tacit::fuzz
