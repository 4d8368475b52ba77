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

} // namespace tacit::fuzz
