// Runs a command and drains the rings of every instrumented process that it starts.
// Recording to files and checking a live program both go through here.
#pragma once

#include "base/child.h"
#include "trace/model/description.h"
#include "trace/model/run.h"
#include "trace/record/sink.h"

#include <filesystem>

namespace tacit::trace {

struct CollectOptions {
  uint32_t sampling = 1; ///< see abi::Session
  /// What to tell a program that asks about a run which was just finished. Empty if it passed.
  std::function<std::string(const Run&)> verdict_on;
  Choose choose; ///< without it, all that the build can record is recorded
  /// What the sinks decode to, if they do. If it takes weights, programs count their repeated
  /// calls.
  MakeConsumer reader;
  base::Placement placement;
  std::vector<std::string> environment; ///< NAME=VALUE, beside tacit's own
  bool wants_transfers = false;
  /// With it, each run lists what it holds of the environment and of files elsewhere.
  std::filesystem::path checkout;
};

struct Collected {
  base::ExitStatus status;
  int interruption = 0; ///< the signal that asked tacit to stop, if one did
  size_t runs = 0;
  std::string problem;           ///< why recording stopped or missed something, if it did
  bool met_memory_limit = false; ///< see abi::LimitsMet
  bool met_stack_limit = false;
};

Collected collect(const std::vector<std::string>& command,
                  const std::filesystem::path& shared_runtime, const MakeSink& make_sink,
                  const CollectOptions& options);

/// What a process needs in its environment to be recorded, and the number of the latest run so far.
struct Invitation {
  std::vector<std::string> environment;
  std::function<uint32_t()> latest_run;
};

/// The same for the processes that `work` starts, in a thread of its own. Several can run at once.
Collected collect(const std::function<void(const Invitation&)>& work,
                  const std::filesystem::path& shared_runtime, const MakeSink& make_sink,
                  const CollectOptions& options);

} // namespace tacit::trace
