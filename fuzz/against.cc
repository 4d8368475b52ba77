#include "fuzz/against.h"

#include "base/parallel.h"
#include "base/text.h"
#include "compare/engine/examples.h"
#include "trace/record/collector.h"
#include "trace/record/folder.h"

#include <fmt/core.h>

#include <thread>
#include <utility>

namespace tacit::fuzz {

using namespace base;
using namespace trace;

namespace {

namespace fs = std::filesystem;

class Judge {
public:
  Judge(Search& search, Differences& found)
      : search_(search), settings_(search.settings()), found_(found) {}

  void examine(const std::string& input) {
    std::optional<Witness> witness = confirm(input);
    if (!witness || is_known(*witness)) {
      return;
    }
    const double seconds = Deadline::was_interrupted() ? 0 : 3;
    const auto differs_alike = [&](const std::string& each) {
      const Behaviour now = search_.run(settings_.program, each);
      return now.describe_ending() == witness->now.describe_ending() &&
             now != search_.run(settings_.old, each);
    };
    // A smaller input may differ for another cause, and then there are two.
    std::optional<Witness> smaller =
        confirm(shrink(input, one_by_one(differs_alike, seconds), seconds));
    for (std::optional<Witness>* each : {&smaller, &witness}) {
      if (*each && !is_known(**each)) {
        add(std::move(**each));
      }
    }
  }

private:
  [[nodiscard]] bool is_known(const Witness& witness) const {
    return std::ranges::any_of(found_.witnesses, [&](const Witness& each) {
      return each.finding.cause.function == witness.finding.cause.function;
    });
  }

  void add(Witness witness) {
    witness.file = settings_.keep(search_.name_for("differs", witness.input), witness.input);
    found_.witnesses.push_back(std::move(witness));
  }

  std::optional<Witness> confirm(const std::string& input) {
    Witness witness{.input = input,
                    .was = search_.run(settings_.old, input),
                    .now = search_.run(settings_.program, input),
                    .seconds = search_.deadline().elapsed()};
    if (witness.now == witness.was) {
      search_.note_failure(input, witness.now);
      return std::nullopt;
    }
    // In turns, so that a clock which ticks meanwhile shows too.
    for (int round = witness.now.status && witness.was.status ? 3 : 1; round > 0; --round) {
      if (search_.run(settings_.old, input) != witness.was ||
          search_.run(settings_.program, input) != witness.now) {
        ++found_.unsteady;
        return std::nullopt;
      }
    }
    witness.finding = blame(witness);
    return witness;
  }

  /// Null if nothing was recorded.
  [[nodiscard]] std::unique_ptr<Sources> record(Program program, const Behaviour& expected,
                                                const std::string& input,
                                                const std::string& name) const {
    constexpr uint64_t most_bytes = 256 * mebibyte;
    const fs::path folder = search_.folders().root / name;
    fs::remove_all(folder);
    prepare_folder(folder);
    program.time /= expected.status ? 1 : 50; // its beginning is enough
    const auto run = [&](const Invitation& invitation) {
      (void)search_.run(program, input, 0, invitation.environment);
    };
    const Collected collected =
        collect(run, settings_.library / "libtacit-runtime.so", write_to(folder, most_bytes),
                {.choose = compare::drop_unlikely_spares, .wants_transfers = true});
    return collected.runs == 0 ? nullptr
                               : std::make_unique<Sources>(std::vector<std::string>{folder});
  }

  [[nodiscard]] compare::Finding blame(const Witness& witness) const {
    compare::Finding finding;
    if (const auto before = record(settings_.old, witness.was, witness.input, "old")) {
      const auto again = record(settings_.old, witness.was, witness.input, "again");
      const auto after = record(settings_.program, witness.now, witness.input, "new");
      if (after != nullptr) {
        const compare::Comparison found = compare::compare_traces(
            *before, *after,
            {.again = witness.was.status ? again.get() : nullptr, .ignores_programs = true});
        finding = found.findings.empty() ? finding : found.findings[0];
      }
    }
    finding.reach = compare::Reach::outward;
    finding.runs = {"the new input " + print_input(witness.input)};
    const compare::Change output =
        compare::change_of_text("output", witness.was.output, witness.now.output);
    finding.ending = witness.now.describe_ending() != witness.was.describe_ending()
                         ? fmt::format("the program {}, where the old one {}",
                                       witness.now.describe_ending(), witness.was.describe_ending())
                         : fmt::format("the program wrote {}, where the old one wrote {}",
                                       output.now, output.was);
    finding.effect.reset();
    return finding;
  }

  Search& search_;
  const Settings& settings_;
  Differences& found_;
};

} // namespace

Differences seek_differences(const Settings& settings, const Deadline& deadline, Tactics tactics) {
  constexpr double most_judging = 0.25; // of the time, once a cause is known
  Search search(settings, deadline);
  for (size_t worker = 0; worker < thread_count(); ++worker) {
    search.start_worker(!tactics.is_guided ? Job::Steering::coverage
                        : worker % 2 == 0  ? Job::Steering::changes
                                           : Job::Steering::only_changes);
  }
  Differences found;
  Judge judge(search, found);
  std::deque<std::string> waiting;
  double judging = 0;
  const auto is_done = [&] { return tactics.stops_at_first && !found.witnesses.empty(); };
  for (bool has_turned = false; deadline.left() > 0 && !is_done();) {
    if (deadline.elapsed() > 2 * deadline.left() && !std::exchange(has_turned, true)) {
      search.turn_to_long_inputs(tactics.is_guided ? Job::Steering::changes
                                                   : Job::Steering::coverage);
    }
    std::ranges::copy(search.take_new(search.folders().suspects()), std::back_inserter(waiting));
    if (const double start = deadline.elapsed();
        !waiting.empty() && (found.witnesses.empty() || judging < most_judging * start)) {
      judge.examine(waiting.front());
      waiting.pop_front();
      judging += deadline.elapsed() - start;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    settings.progress(fmt::format("{} tried, {}, {:.0f} s left",
                                  count_of(search.count_tried(), "input"),
                                  count_of(found.witnesses.size(), "difference"), deadline.left()));
  }
  std::ranges::copy(search.take_new(search.folders().suspects()), std::back_inserter(waiting));
  search.stop_workers();
  // A few moments more are better than to pass over the only difference.
  for (const double end = deadline.elapsed() + 2;
       !waiting.empty() && found.witnesses.empty() && deadline.elapsed() < end;
       waiting.pop_front()) {
    judge.examine(waiting.front());
  }
  std::ranges::stable_partition(found.witnesses,
                                [](const Witness& each) { return each.finding.is_edited == true; });
  found.failures = search.failures();
  found.tried = search.count_tried();
  found.seconds = deadline.elapsed();
  return found;
}

} // namespace tacit::fuzz
