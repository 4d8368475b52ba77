#include "fuzz/input_source.h"

namespace tacit::fuzz {

checker::Report check_inputs(InputSource& source, const spec::Spec& spec, const Inputs& inputs,
                             const IsOver& is_over, bool is_strict) {
  checker::Checker checker(spec, is_strict);
  checker.list_tested_lines();
  source.record(inputs, std::bind_front(&checker::Checker::choose, &checker), checker.consumer(),
                is_over);
  return checker.report();
}

Counterexample keep_counterexample(InputSource& source, const checker::Report& report,
                                   const checker::Violation& violation, const std::string& input) {
  spec::Spec alone = *report.spec;
  alone.invariants = {report.spec->invariants[violation.line]};
  std::string text = checker::print_violation(report, violation, {});
  const auto first_to_break = [&](const Inputs& inputs) -> std::optional<size_t> {
    const checker::Report found =
        check_inputs(source, alone, inputs, base::Deadline::was_interrupted);
    const auto run =
        std::ranges::find(found.runs, checker::Verdict::violation, &checker::RunReport::verdict);
    if (run == found.runs.end()) {
      return std::nullopt;
    }
    text = checker::print_violation(found, run->violations[0], {});
    return run->run.position.first;
  };
  std::string kept = source.keep(input, "refutes", first_to_break);
  return {text, std::move(kept)};
}

} // namespace tacit::fuzz
