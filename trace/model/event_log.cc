#include "trace/model/event_log.h"

#include <algorithm>
#include <mutex>

namespace tacit::trace {
namespace {

class Logger : public RunConsumer {
public:
  explicit Logger(std::function<void(const Run&, EventLog)> finish) : finish_(std::move(finish)) {}
  void add(const PointPtr& point, const Block& block) override {
    const std::scoped_lock lock(mutex_);
    log_.add(point, block);
  }
  void finish(const Run& run) override { finish_(run, std::move(log_)); }

private:
  std::function<void(const Run&, EventLog)> finish_;
  std::mutex mutex_;
  EventLog log_;
};

} // namespace

void EventLog::add(const PointPtr& point, const Block& block) {
  if (!is_shared(point->kind) && !spans_calls(point->kind)) {
    blocks_.emplace_back(point, block);
  }
}

std::vector<Sample> EventLog::in_order() const {
  std::vector<Sample> samples;
  for (const auto& [point, block] : blocks_) {
    for (size_t row = 0; row < block.rows(); ++row) {
      samples.push_back({point.get(), &block, row});
    }
  }
  std::ranges::stable_sort(samples, {}, [](const Sample& sample) { return sample.event().order; });
  return samples;
}

MakeConsumer log_runs(const std::function<void(const Run&, EventLog)>& finish) {
  return [finish] { return std::make_unique<Logger>(finish); };
}

} // namespace tacit::trace
