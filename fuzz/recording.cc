#include "fuzz/recording.h"

#include "base/text.h"
#include "trace/record/trials.h"

namespace tacit::fuzz {

using namespace base;
using namespace trace;

std::vector<Behaviour> record_version(Search& search, const Program& program, const Inputs& inputs,
                                      const Choose& choose, const MakeConsumer& consumer,
                                      const IsOver& is_over) {
  std::vector<Behaviour> endings(inputs.size());
  const auto run = [&](size_t trial, size_t worker, const std::vector<std::string>& environment) {
    endings[trial].status = search.run(program, inputs[trial], worker, environment).status;
    return endings[trial].ended_well();
  };
  const auto digest = [&](size_t trial) { return std::to_string(hash_text(inputs[trial])); };
  const std::filesystem::path runtime = search.settings().library / "libtacit-runtime.so";
  endings.resize(record_trials({inputs.size(), run, is_over, choose, runtime, digest}, consumer));
  return endings;
}

Inputs record_inputs(Search& search, const Inputs& inputs, const Choose& choose,
                     const MakeConsumer& consumer, const IsOver& is_over) {
  const Settings& settings = search.settings();
  const std::vector<Behaviour> endings =
      record_version(search, settings.program, inputs, choose, consumer, is_over);
  Inputs good;
  for (size_t i = 0; i < endings.size(); ++i) {
    if (endings[i].ended_well()) {
      good.push_back(inputs[i]);
    } else if (endings[i].status) {
      search.note_failure(inputs[i], search.run(settings.program, inputs[i]));
    }
  }
  return good;
}

checker::Report check_inputs(Search& search, const spec::Spec& spec, const Inputs& inputs,
                             const IsOver& is_over) {
  checker::Checker checker(spec, /*strict=*/true);
  checker.list_tested_lines();
  record_inputs(search, inputs, std::bind_front(&checker::Checker::choose, &checker),
                checker.consumer(), is_over);
  return checker.report();
}

} // namespace tacit::fuzz
