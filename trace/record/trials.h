// Records many short trials of a program, on all cores.
#pragma once

#include "trace/record/collector.h"

namespace tacit::trace {

struct Trials {
  size_t count = 0;
  /// Runs one. A process is recorded if it gets those settings in its environment. Returns whether
  /// the trial's runs count. No two that run at once have the same worker.
  std::function<bool(size_t trial, size_t worker, const std::vector<std::string>& settings)> run;
  std::function<bool()> is_over;
  Choose choose;
  std::filesystem::path shared_runtime;
  /// See Run::input. Without it, trials of one command would count as repeats.
  std::function<std::string(size_t trial)> digest_of_input;
};

/// The first part of a run's position is its trial. Returns how many trials were run: the first
/// ones.
size_t record_trials(const Trials& trials, const MakeConsumer& make_consumer);

} // namespace tacit::trace
