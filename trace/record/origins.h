// Knows which run's sink holds a call's entry, for calls that end in another run.
#pragma once

#include "trace/record/sink.h"

#include <deque>
#include <map>
#include <vector>

namespace tacit::trace {

class Origins {
public:
  void add(uint32_t stream, RecordSink& sink);
  /// Keeps the sink of a run that is over, until many more have been retired.
  void retire(std::unique_ptr<RecordSink> sink);
  /// Null if it is no longer known.
  [[nodiscard]] RecordSink* of(abi::Call call) const;

private:
  std::map<uint32_t, RecordSink*> sinks_;
  std::map<const RecordSink*, std::vector<uint32_t>> streams_;
  std::deque<std::unique_ptr<RecordSink>> retired_;
};

} // namespace tacit::trace
