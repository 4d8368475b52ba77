#include "abi/mutants.h"
#include "abi/wire.h"
#include "base/deadline.h"
#include "base/error.h"
#include "base/scratch_folder.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/mutant_selection.h"
#include "cli/commands/progress.h"
#include "cli/installation.h"
#include "mutate/mutant_runner.h"
#include "mutate/report.h"
#include "spec/file/spec_file.h"

#include <fmt/core.h>

#include <unistd.h>

namespace tacit::cli {

using namespace base;
using namespace mutate;
using namespace spec;

namespace {

namespace fs = std::filesystem;

struct Shard {
  uint64_t number = 1;
  uint64_t count = 1;
};

Shard parse_shard(const std::string& text) {
  Shard shard;
  char* end = nullptr;
  if (!text.empty()) {
    shard.number = std::strtoull(text.c_str(), &end, 10);
    shard.count = *end == '/' ? std::strtoull(end + 1, &end, 10) : 0;
  }
  if (shard.number < 1 || shard.number > shard.count || (end != nullptr && *end != '\0')) {
    throw Error("--shard takes K/N, with K from 1 to N, as in 2/4; not {}", quote(text));
  }
  return shard;
}

fs::path shared_runtime_path() {
  return library_folder() / "libtacit-runtime.so";
}

MutantCoverage measure_coverage(const Words& command) {
  const ScratchFolder log;
  const Descriptor nothing = open_for_reading("/dev/null");
  const Descriptor output = make_buffer();
  const auto start = std::chrono::steady_clock::now();
  const ExitStatus status =
      Child(command,
            {fmt::format("{}={}", abi::mutant_log_variable, log.path().string()),
             fmt::format("{}={}", abi::runtime_variable, shared_runtime_path().string())},
            {".", nothing.get(), output.get(), STDERR_FILENO})
          .wait();
  if (!status.succeeded()) {
    throw Error("the command {} without any mutant; mend its tests first", status.describe());
  }
  MutantCoverage coverage = read_mutant_coverage(log.path());
  coverage.time =
      std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
  if (coverage.mutants.empty()) {
    throw Error("the command ran no code with mutants; build it with tacit-cc --tacit-mutants");
  }
  return coverage;
}

std::string key_of(const MutantCoverage& coverage, const Words& command, const Spec& spec,
                   const std::string& since) {
  uint64_t hash = hash_text(join(command, "\n") + since, coverage.code);
  for (const Invariant& line : spec.invariants) {
    hash += hash_text(line.id());
  }
  return fmt::format("{:016x}", hash);
}

/// Reuses the stored results of those mutants, if nothing that they depend on has changed.
void resume(Results& results, const std::string& path, const MutantCoverage& coverage,
            const std::vector<const Mutant*>& mutants) {
  Results earlier = parse_results(read_text_file(path), path);
  if (earlier.key != results.key) {
    return;
  }
  if (!are_unchanged(earlier.inputs, results.inputs, coverage)) {
    note(results.inputs.digest.empty()
             ? "starting anew, since inotify could not show all the files that the tests read"
             : "starting anew, since the tests have changed");
    return;
  }
  results.inputs = std::move(earlier.inputs);
  results.output_counts = earlier.output_counts;
  for (const Mutant* each : mutants) {
    results.by_id.insert(earlier.by_id.extract(each->id));
  }
}

/// The user's whole command, as it is run with a mutant.
Launch launch_of_suite(const Words& command, const MutantCoverage& coverage,
                       const SandboxSettings& sandboxing) {
  Launch launch{command[0], command, own_environment(), ".",
                std::chrono::seconds(1) + 3 * coverage.time};
  launch.environment.push_back(
      fmt::format("{}={}", abi::runtime_variable, shared_runtime_path().string()));
  return sandboxing.apply_to(launch);
}

/// Only the command knows whether it checks what its tests print. So it is run on a few mutants
/// that change only their output.
void ask_whether_output_counts(Results& results, const Launch& suite) {
  const auto run = [](const Launch& launch) { return Confined(launch, {}).wait(launch.time); };
  size_t tries = 3;
  for (const auto& [id, result] : results.by_id) {
    if (result.effect != Effect::output || Deadline::was_interrupted()) {
      continue;
    }
    Launch mutated = suite;
    mutated.environment.push_back(fmt::format("{}={:x}", abi::mutant_variable, id));
    const std::optional<ExitStatus> status = run(mutated);
    // It may fail because some other test crashes, but it cannot pass by chance.
    results.output_counts = status ? !status->succeeded() : results.output_counts;
    if (results.output_counts == false || --tries == 0) {
      break;
    }
  }
  if (results.output_counts != true) {
    return;
  }
  if (const std::optional<ExitStatus> status = run(suite); status && !status->succeeded()) {
    results.output_counts = false;
    note(fmt::format("note: the command {} when it is run again without any mutant{}, so a "
                     "change of output does not count as caught",
                     status->describe(), suite.is_unconfined ? "" : " in the sandbox"));
  }
}

void note_unusable(size_t unusable, size_t tests, const SandboxSettings& sandboxing) {
  const std::string text = fmt::format(
      "{} of {} could not be repeated without the command{}", with_commas(unusable),
      count_of(tests, "test"), sandboxing.is_off ? "" : ", or in the sandbox (see --no-sandbox)");
  if (unusable > 0 && unusable == tests) {
    throw Error("{}", text);
  }
  if (unusable > 0) {
    note("note: " + text);
  }
}

/// Calls `after_batch` whenever there are new results to keep.
void try_mutants(std::span<const Mutant* const> waiting, const MutantCoverage& coverage,
                 const Spec& spec, const SandboxSettings& sandboxing, const Deadline& deadline,
                 Results& results, const std::function<void()>& after_batch) {
  constexpr size_t batch = 400;
  Progress progress;
  progress.print([] { return "running each test unmutated"; });
  const MutantRunner runner(coverage, spec, shared_runtime_path(), sandboxing);
  if (!Deadline::was_interrupted()) {
    note_unusable(runner.count_unusable(), coverage.tests.size(), sandboxing);
  }
  // However short the time, there are some results.
  const double end = deadline.elapsed() + std::max(deadline.left(), 1.0);
  const auto is_over = [&] {
    progress.print([&] {
      return fmt::format("{} tried, {:.0f} s left", count_of(results.by_id.size(), "mutant"),
                         deadline.left());
    });
    return Deadline::was_interrupted() || deadline.elapsed() >= end;
  };
  for (size_t at = 0; at < waiting.size() && !is_over(); at += batch) {
    for (Result& result :
         runner.run(waiting.subspan(at, std::min(batch, waiting.size() - at)), is_over)) {
      results.by_id[result.mutant.id] = std::move(result);
    }
    after_batch();
  }
}

Results run_mutants(const MutateOptions& options, const Words& command, const Spec& spec) {
  const Shard shard = parse_shard(options.shard);
  const std::string path =
      options.spec +
      (options.shard.empty() ? "" : fmt::format(".{}-of-{}", shard.number, shard.count)) +
      ".mutants";
  require_writable(path);
  const std::optional<ChangeSince> change = find_change(options.since);
  const SandboxSettings sandboxing{checkout_root(), options.is_unconfined};
  if (!sandboxing.is_off) {
    require_sandbox();
  }
  FileWatch watch(sandboxing.project);
  const Deadline deadline(options.seconds);
  const MutantCoverage coverage = measure_coverage(command);
  const Launch suite = launch_of_suite(command, coverage, sandboxing);
  Results results{
      .key = key_of(coverage, command, spec, options.since),
      .inputs = find_test_inputs(coverage, command, watch.stop(), fs::canonical(options.spec))};
  std::vector<const Mutant*> waiting = choose_mutants(coverage, change, results);
  if (!options.fresh && fs::exists(path)) {
    resume(results, path, coverage, waiting);
  }
  std::erase_if(waiting,
                [&](const Mutant* each) { return each->id / 5 % shard.count != shard.number - 1; });
  waiting.resize(std::min(waiting.size(), options.most));
  std::erase_if(waiting, [&](const Mutant* each) { return results.by_id.contains(each->id); });
  if (!waiting.empty()) {
    try_mutants(waiting, coverage, spec, sandboxing, deadline, results, [&] {
      if (!results.output_counts) {
        ask_whether_output_counts(results, suite);
      }
      replace_file(path, print_results(results));
    });
  }
  replace_file(path, print_results(results));
  return results;
}

Results merge(const Words& paths) {
  Results all = parse_results(read_text_file(paths[0]), paths[0]);
  for (const std::string& path : std::span(paths).subspan(1)) {
    Results part = parse_results(read_text_file(path), path);
    if (part.key != all.key) {
      throw Error("{}: it is of other code, another command or another spec than {}", path,
                  paths[0]);
    }
    all.by_id.merge(part.by_id);
    all.output_counts =
        all.output_counts == false || !part.output_counts ? all.output_counts : part.output_counts;
  }
  return all;
}

/// Returns the exit status. A mutant that affects no test counts as missed, or removing a test
/// could raise the share.
int apply_least_share(const MutateOptions& options, const Results& results, const Spec& spec) {
  const size_t tried = results.by_id.size();
  const bool had_work = results.all_mutants > 0 && options.shard.empty();
  if (Deadline::was_interrupted() || (tried == 0 && had_work)) {
    throw Error("--min-caught cannot be judged, since {}",
                Deadline::was_interrupted() ? "the work was stopped" : "no mutant was tried");
  }
  if (tried == 0) {
    return 0;
  }
  const size_t caught = count_caught(results, spec);
  const double share = static_cast<double>(caught) / static_cast<double>(tried);
  const bool is_enough = share >= options.min_caught;
  note(fmt::format("{} of all {} tried are caught, or {:.1f}%, which {} --min-caught {:g}",
                   with_commas(caught), count_of(tried, "mutant"), 100 * share,
                   is_enough ? "meets" : "is less than", options.min_caught));
  return is_enough ? 0 : 1;
}

} // namespace

int mutate_command(const MutateOptions& options, const Words& command) {
  if (command.empty() == options.merged.empty()) {
    throw Error("name a command after '--', as in 'tacit mutate SPEC -- make check', or results "
                "with --merge");
  }
  Spec spec = read_spec(options.spec);
  const Results results =
      command.empty() ? merge(options.merged) : run_mutants(options, command, spec);
  const Descriptor lock = lock_for_change(options.spec);
  spec = read_spec(options.spec);
  store_faults(results, options.since.empty() && options.shard.empty() && !results.by_id.empty(),
               spec);
  if (options.shard.empty()) {
    replace_file(options.spec, print_spec(spec));
  }
  write_output(options.format == "json" ? print_report_as_json(results, spec)
                                        : print_report(results, spec, options.verbose));
  return options.min_caught > 0 ? apply_least_share(options, results, spec) : 0;
}

} // namespace tacit::cli
