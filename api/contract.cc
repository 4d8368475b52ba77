#include "api/contract.h"

#include "base/byte_writer.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "trace/record/trials.h"

namespace tacit::api {

using trace::PointKind;

Recorder::Recorder(Build& build, const BuildSettings& settings)
    : driver_(build.recordable_driver()), runtime_(settings.library / "libtacit-runtime.so"),
      sandboxes_(base::thread_count()) {
  if (const std::string errors = build.link_recordable_driver(); !errors.empty()) {
    throw base::Error("the test program cannot be linked again: {}", base::printable(errors));
  }
}

std::string Recorder::input_of(const Sequence& sequence, const Library& library) {
  base::ByteWriter out;
  out.fixed(static_cast<uint32_t>(sequence.size()));
  return out.bytes + encode_sequence(sequence, library);
}

fuzz::Inputs Recorder::record(const fuzz::Inputs& inputs, const trace::Choose& choose,
                              const trace::MakeConsumer& consumer, const fuzz::IsOver& is_over) {
  std::vector<uint8_t> ended_well(inputs.size());
  const auto run = [&](size_t trial, size_t worker, const std::vector<std::string>& environment) {
    base::Launch launch = driver_;
    launch.environment.insert(launch.environment.end(), environment.begin(), environment.end());
    std::optional<base::Sandbox>& sandbox = sandboxes_[worker];
    const std::optional<base::ExitStatus> status =
        base::run_confined(sandbox && sandbox->is_unchanged() ? *sandbox : sandbox.emplace(launch),
                           launch, inputs[trial])
            .status;
    ended_well[trial] = status && status->succeeded() ? 1 : 0;
    return ended_well[trial] != 0;
  };
  const auto digest = [&](size_t trial) { return std::to_string(base::hash_text(inputs[trial])); };
  trace::record_trials({inputs.size(), run, is_over, choose, runtime_, digest}, consumer);
  fuzz::Inputs good;
  std::ranges::copy_if(inputs, std::back_inserter(good), [&](const std::string& each) {
    return ended_well[&each - inputs.data()] != 0;
  });
  return good;
}

Contract::Contract(spec::Spec spec) : spec_(std::move(spec)) {
  std::erase_if(spec_.invariants, [](const spec::Invariant& each) {
    const bool binds_caller = each.place.kind == PointKind::entry ||
                              each.place.kind == PointKind::order || each.place.section() == "type";
    return !each.enforced || !binds_caller;
  });
  // A repository may hold the specs of other programs. A name in a typed line that this program
  // lacks is then no typing error.
  for (spec::Invariant& line : spec_.invariants) {
    line.written = false;
  }
}

/// The stubs have no probes, so the sequence's own calls are those without a caller. A type's line
/// counts if the sequence filled in a struct wrongly, and so was the first to break it.
std::string Contract::broken_line(const checker::RunReport& run) const {
  for (const checker::Violation& each : run.violations) {
    const spec::Invariant& line = spec_.invariants[each.line];
    const bool is_first_at_entry =
        &each == run.violations.data() && each.place.kind == PointKind::entry;
    if (each.callers.empty() && (line.place.kind == PointKind::entry ||
                                 line.place.kind == PointKind::order || is_first_at_entry)) {
      return fmt::format("{}:{}", spec_.path, line.line);
    }
  }
  return "";
}

std::map<size_t, std::string> Contract::check(Recorder& recorder, const fuzz::Inputs& inputs,
                                              const fuzz::IsOver& is_over) const {
  checker::Checker checker(spec_, /*strict=*/true);
  recorder.record(inputs, std::bind_front(&checker::Checker::choose, &checker), checker.consumer(),
                  is_over);
  std::map<size_t, std::string> lines;
  for (const checker::RunReport& run : checker.report().runs) {
    lines[run.run.position.first] = broken_line(run);
  }
  return lines;
}

} // namespace tacit::api
