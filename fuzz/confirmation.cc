#include "fuzz/confirmation.h"

#include "base/text.h"
#include "fuzz/calls.h"
#include "fuzz/differential.h"
#include "trace/record/collector.h"
#include "trace/record/folder.h"

#include <fmt/core.h>

namespace tacit::fuzz {

using namespace base;
using namespace trace;

namespace {

constexpr int repeats_to_confirm = 3;

/// Null if nothing was recorded.
std::unique_ptr<Sources> record_for_blame(Search& search, Program program, const Outcome& expected,
                                          const std::string& input, const std::string& name) {
  constexpr uint64_t most_bytes = 256 * mebibyte;
  const std::filesystem::path folder = search.folders().root / name;
  std::filesystem::remove_all(folder);
  prepare_folder(folder);
  program.time /= expected.status ? 1 : 50; // its beginning is enough
  const auto run = [&](const Invitation& invitation) {
    (void)search.run(program, input, 0, invitation.environment);
  };
  const Collected collected =
      collect(run, search.settings().library / "libtacit-runtime.so", write_to(folder, most_bytes),
              {.choose = compare::drop_unlikely_spares, .wants_transfers = true});
  return collected.runs == 0 ? nullptr
                             : std::make_unique<Sources>(std::vector<std::string>{folder});
}

std::string describe_files(const Files& was, const Files& now) {
  const auto [old, current] = std::ranges::mismatch(was, now);
  const bool is_only_old =
      current == now.end() || (old != was.end() && old->first < current->first);
  const bool is_only_new = !is_only_old && (old == was.end() || current->first < old->first);
  const auto deed = [](uint64_t hash) { return hash == removed_file ? "removed" : "wrote"; };
  if (is_only_old) {
    return fmt::format("only the old program {} the file {}", deed(old->second), quote(old->first));
  }
  return is_only_new ? fmt::format("only the new program {} the file {}", deed(current->second),
                                   quote(current->first))
                     : fmt::format("the program left the file {} otherwise than the old one",
                                   quote(current->first));
}

std::string describe_difference(const Outcome& was, const Outcome& now) {
  if (now.describe_ending() != was.describe_ending()) {
    return fmt::format("the program {}, where the old one {}", now.describe_ending(),
                       was.describe_ending());
  }
  if (now.output == was.output) {
    return describe_files(was.files, now.files);
  }
  const compare::Change output = compare::change_of_text("output", was.output, now.output);
  return fmt::format("the program wrote {}, where the old one wrote {}", output.now, output.was);
}

/// Up to the first call that differs, the harness did the same in both versions. So that call got
/// the same inputs, and is blamed if no function within it is. This does not hold for a callback.
void add_call(compare::Finding& finding, const CallDifference& call) {
  const compare::Example& example = call.example;
  if (!finding.cause.function.empty()) {
    finding.effect =
        finding.cause.function == example.function ? std::nullopt : std::optional(example);
  } else if (!call.is_callback) {
    finding.cause = example;
  } else {
    const compare::Change& change = example.changes[0];
    finding.ending = fmt::format("{} {}: {} = {}, was {}", printable(example.function),
                                 example.what, change.name, change.now, change.was);
  }
}

} // namespace

Observation observe(Search& search, const std::string& input, Channels channels, int repeats,
                    size_t worker) {
  const auto run = [&](const Program& program) {
    Outcome outcome = search.run(program, input, worker);
    outcome.keep_only(channels);
    return outcome;
  };
  const Settings& settings = search.settings();
  Observation seen{.was = run(settings.old), .now = run(settings.program)};
  // The versions alternate, so that a dependence on the clock shows too. A hang is slow to repeat.
  for (int left = seen.was.status && seen.now.status ? repeats : 1; left > 0 && seen.differs();
       --left) {
    for (const auto& [program, first] :
         {std::pair(&settings.old, &seen.was), {&settings.program, &seen.now}}) {
      const Outcome again = run(*program);
      seen.has_steady_ending &= again.describe_ending() == first->describe_ending();
      seen.steady.output &= !again.ended_well() || again.output == first->output;
      seen.steady.files &= !again.ended_well() || again.files == first->files;
    }
    seen.was.keep_only(seen.steady);
    seen.now.keep_only(seen.steady);
  }
  return seen;
}

void Confirmer::examine(const std::string& input) {
  std::optional<Witness> witness = confirm(input);
  if (!witness || is_known(*witness)) {
    return;
  }
  const double seconds = Deadline::was_interrupted() ? 0 : 3;
  const auto is_alike = [&](const std::string& each) { return differs_alike(*witness, each); };
  // A smaller input may differ for another cause, and then there are two.
  std::optional<Witness> smaller = confirm(shrink(input, one_by_one(is_alike, seconds), seconds));
  for (std::optional<Witness>* each : {&smaller, &witness}) {
    if (*each && !is_known(**each)) {
      Witness& added = witnesses_.emplace_back(std::move(**each));
      added.file = settings_.keep(search_.name_for("differs", added.input), added.input);
    }
  }
}

bool Confirmer::is_known(const Witness& witness) const {
  return std::ranges::any_of(witnesses_, [&](const Witness& each) {
    return each.finding.cause.function == witness.finding.cause.function;
  });
}

bool Confirmer::differs_alike(const Witness& witness, const std::string& input) const {
  if (witness.was == witness.now) {
    return compare_calls(search_, {input}, 1)[0].difference.has_value();
  }
  // Checking how it ends is cheaper than checking whether it differs.
  return search_.run(settings_.program, input).describe_ending() == witness.now.describe_ending() &&
         observe(search_, input, channels_, 1).differs();
}

std::optional<Witness> Confirmer::confirm(const std::string& input) {
  const double seconds = search_.deadline().elapsed();
  const Observation seen = observe(search_, input, channels_, repeats_to_confirm);
  Witness witness{.input = input, .was = seen.was, .now = seen.now, .seconds = seconds};
  if (seen.differs()) {
    witness.finding = blame(witness);
    witness.finding.ending = describe_difference(seen.was, seen.now);
    return witness;
  }
  if (!seen.has_steady_ending || !seen.steady.output || !seen.steady.files) {
    ++unsteady_;
  }
  if (seen.has_steady_ending) {
    search_.note_failure(input, seen.now);
  }
  if (!compares_calls_ || !seen.has_steady_ending || !seen.now.ended_well()) {
    return std::nullopt;
  }
  const std::optional<CallDifference> call =
      compare_calls(search_, {input}, repeats_to_confirm)[0].difference;
  if (!call) {
    return std::nullopt;
  }
  witness.finding = blame(witness);
  add_call(witness.finding, *call);
  return witness;
}

compare::Finding Confirmer::blame(const Witness& witness) const {
  const auto record = [&](const Program& program, const Outcome& expected, const char* name) {
    return record_for_blame(search_, program, expected, witness.input, name);
  };
  compare::Finding finding;
  if (const auto before = record(settings_.old, witness.was, "old")) {
    const auto again = record(settings_.old, witness.was, "again");
    const auto after = record(settings_.program, witness.now, "new");
    if (after != nullptr) {
      const compare::Comparison found = compare::compare_traces(
          *before, *after,
          {.again = witness.was.status ? again.get() : nullptr, .ignores_programs = true});
      finding = found.findings.empty() ? finding : found.findings[0];
    }
  }
  finding.reach = compare::Reach::outward;
  finding.runs = {"the new input " + print_input(witness.input)};
  finding.ending.clear();
  finding.effect.reset();
  return finding;
}

} // namespace tacit::fuzz
