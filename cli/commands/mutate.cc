#include "abi/mutants.h"
#include "base/deadline.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/progress.h"
#include "cli/installation.h"
#include "compare/repository.h"
#include "mutate/laboratory.h"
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

Census take_census(const Words& command) {
  const ScratchFolder log;
  const Descriptor nothing = open_for_reading("/dev/null");
  const Descriptor output = make_buffer();
  const ExitStatus status =
      Child(command, {fmt::format("{}={}", abi::mutant_log_variable, log.path().string())},
            {".", nothing.get(), output.get(), STDERR_FILENO})
          .wait();
  if (!status.succeeded()) {
    throw Error("the command {} without any mutant; mend its tests first", status.describe());
  }
  Census census = read_census(log.path());
  if (census.mutants.empty()) {
    throw Error("the command ran no code with mutants; build it with tacit-cc --tacit-mutants");
  }
  return census;
}

std::vector<const Mutant*> choose_mutants(const Census& census, const MutateOptions& options) {
  std::map<std::string, std::set<size_t>> changed;
  if (!options.since.empty()) {
    const compare::Repository repository(fs::current_path());
    changed = repository.lines_since(repository.resolve(options.since));
  }
  std::vector<const Mutant*> chosen;
  for (const Mutant& mutant : census.mutants) {
    if (options.since.empty() || changed[mutant.file].contains(mutant.line)) {
      chosen.push_back(&mutant);
    }
  }
  return chosen;
}

std::string key_of(const Census& census, const Words& command, const Spec& spec,
                   const std::string& since) {
  uint64_t hash = hash_text(join(command, "\n") + since, census.code);
  for (const Invariant& line : spec.invariants) {
    hash += hash_text(line.id());
  }
  return fmt::format("{:016x}", hash);
}

/// Only the command knows whether it compares what its tests print. So it gets a few mutants that
/// change nothing else.
void ask_whether_output_counts(Results& results, const Words& command, double seconds) {
  size_t tries = 3;
  for (const auto& [id, result] : results.by_id) {
    if (result.effect != Effect::output || Deadline::was_interrupted()) {
      continue;
    }
    Launch launch{command[0], command, own_environment(), ".",
                  std::chrono::ceil<std::chrono::milliseconds>(
                      std::chrono::duration<double>(1 + 3 * seconds))};
    launch.environment.push_back(fmt::format("{}={:x}", abi::mutant_variable, id));
    const std::optional<ExitStatus> status = Confined(launch, {}).wait(launch.time);
    // It may fail because some other test crashes, but it cannot pass by chance.
    results.output_counts = status ? !status->succeeded() : results.output_counts;
    if (results.output_counts == false || --tries == 0) {
      return;
    }
  }
}

Results run_mutants(const MutateOptions& options, const Words& command, const Spec& spec) {
  constexpr size_t batch = 400;
  const Shard shard = parse_shard(options.shard);
  const std::string path =
      options.spec +
      (options.shard.empty() ? "" : fmt::format(".{}-of-{}", shard.number, shard.count)) +
      ".mutants";
  require_writable(path);
  const Deadline deadline(options.seconds);
  const Census census = take_census(command);
  const double suite = deadline.elapsed();
  std::vector<const Mutant*> waiting = choose_mutants(census, options);
  Results results{key_of(census, command, spec, options.since), waiting.size()};
  if (!options.fresh && fs::exists(path)) {
    Results earlier = parse_results(read_text_file(path), path);
    results = earlier.key == results.key ? std::move(earlier) : results;
  }
  std::erase_if(waiting,
                [&](const Mutant* each) { return each->id / 5 % shard.count != shard.number - 1; });
  waiting.resize(std::min(waiting.size(), options.most));
  std::erase_if(waiting, [&](const Mutant* each) { return results.by_id.contains(each->id); });
  if (!waiting.empty()) {
    Progress progress;
    progress.print([] { return "running each test unmutated"; });
    const Laboratory laboratory(census, spec, library_folder() / "libtacit-runtime.so");
    if (const size_t unusable = laboratory.count_unusable();
        unusable > 0 && !Deadline::was_interrupted()) {
      note(fmt::format("note: {} of {} could not be repeated without the command",
                       with_commas(unusable), count_of(census.tests.size(), "test")));
    }
    // However short the time, there are some results.
    const double end = std::max(options.seconds, deadline.elapsed() + 1);
    const auto is_over = [&] {
      progress.print([&] {
        return fmt::format("{} tried, {:.0f} s left", count_of(results.by_id.size(), "mutant"),
                           deadline.left());
      });
      return Deadline::was_interrupted() || deadline.elapsed() >= end;
    };
    for (size_t at = 0; at < waiting.size() && !is_over(); at += batch) {
      for (Result& result : laboratory.run(
               std::span(waiting).subspan(at, std::min(batch, waiting.size() - at)), is_over)) {
        results.by_id[result.mutant.id] = std::move(result);
      }
      if (!results.output_counts) {
        ask_whether_output_counts(results, command, suite);
      }
      replace_file(path, print_results(results));
    }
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
  return 0;
}

} // namespace tacit::cli
