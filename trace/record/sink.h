// Where the records of a run go while it is being recorded.
#pragma once

#include "abi/probes.h"
#include "trace/model/run.h"

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tacit::trace {

/// Receives one run's records. If it throws an Error, recording stops and the program goes on.
class RecordSink {
public:
  virtual ~RecordSink() = default;
  virtual void add(uint32_t thread, std::string_view records) = 0;
  /// A run that was finished for its verdict may still get records. They make a second run of that
  /// name, and this is called again for it.
  virtual void finish(const Run& run) = 0;
  /// Nothing more will be added.
  virtual void close() = 0;
  /// Records that give another run the entry of a call that was left open in this one. Empty if it
  /// is not known.
  virtual std::string entry_of(abi::Call call) = 0;
};

using MakeSink = std::function<std::unique_ptr<RecordSink>(const Run&)>;

/// Decodes records as they come, and stores nothing.
MakeSink decode_to(const MakeConsumer& make_consumer);

} // namespace tacit::trace
