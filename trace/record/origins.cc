#include "trace/record/origins.h"

#include "abi/wire.h"

#include <utility>

namespace tacit::trace {

void Origins::add(uint32_t stream, RecordSink& sink) {
  sinks_[stream] = &sink;
  streams_[&sink].push_back(stream);
}

void Origins::retire(std::unique_ptr<RecordSink> sink) {
  constexpr size_t max_retired = size_t{1} << 14U;
  sink->close();
  retired_.push_back(std::move(sink));
  if (retired_.size() > max_retired) {
    const RecordSink* oldest = retired_.front().get();
    for (const uint32_t stream : streams_[oldest]) {
      sinks_.erase(stream);
    }
    streams_.erase(oldest);
    retired_.pop_front();
  }
}

RecordSink* Origins::of(abi::Call call) const {
  const auto found = sinks_.find(abi::stream_of(call));
  return found == sinks_.end() ? nullptr : found->second;
}

} // namespace tacit::trace
