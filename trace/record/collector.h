// Runs a command and drains the rings of every instrumented process that it starts.
// Recording to files and checking a live program both go through here.
#pragma once

#include "base/child.h"
#include "trace/model/run.h"

#include <filesystem>

namespace tacit::trace {

/// Receives one run's records. If it throws an Error, recording stops and the program goes on.
class RecordSink {
public:
  virtual ~RecordSink() = default;
  virtual void add(uint32_t thread, std::string_view records) = 0;
  virtual void finish(const Run& run) = 0;
};

using MakeSink = std::function<std::unique_ptr<RecordSink>(const Run&)>;

struct CollectOptions {
  uint32_t sampling = 1; ///< see abi::Session
  /// What to tell a program that asks about a run which was just finished. Empty if it passed.
  std::function<std::string(const Run&)> verdict_on;
};

struct Collected {
  base::ExitStatus status;
  int interruption = 0; ///< the signal that asked tacit to stop, if one did
  size_t runs = 0;
  std::string problem; ///< why recording stopped or missed something, if it did
};

Collected collect(const std::vector<std::string>& command,
                  const std::filesystem::path& shared_runtime, const MakeSink& make_sink,
                  const CollectOptions& options);

/// Decodes records as they come, and stores nothing.
MakeSink decode_to(const MakeConsumer& make_consumer);

} // namespace tacit::trace
