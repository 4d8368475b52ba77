#include "trace/model/in_order.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace tacit::trace {
namespace {

class Sorter : public RunConsumer {
public:
  Sorter(std::function<void(const Sample&)> visit, std::function<void(const Run&)> finish,
         std::function<void(const Transfer&)> visit_transfer,
         std::function<bool(const Frame&)> wants_call)
      : visit_(std::move(visit)), finish_(std::move(finish)),
        visit_transfer_(std::move(visit_transfer)), wants_call_(std::move(wants_call)) {}

  [[nodiscard]] Delivery delivery() const override { return Delivery::in_order; }
  bool wants(const PointPtr& /*shared*/) override { return false; }
  [[nodiscard]] bool wants_call(const Frame& frame) const override {
    return !wants_call_ || wants_call_(frame);
  }

  void add(const PointPtr& point, const Block& block) override {
    if (!is_shared(point->kind) && !spans_calls(point->kind)) {
      const std::scoped_lock lock(mutex_);
      blocks_.emplace_back(point, block);
    }
  }

  void caught_up(std::span<const Transfer> transfers) override {
    std::vector<std::tuple<uint64_t, uint32_t, size_t, size_t>> places;
    for (size_t index = 0; index < blocks_.size(); ++index) {
      for (size_t row = 0; const Event& event : blocks_[index].second.events) {
        places.emplace_back(event.order, event.thread, index, row++);
      }
    }
    for (size_t i = 0; visit_transfer_ && i < transfers.size(); ++i) {
      places.emplace_back(transfers[i].order, transfers[i].thread, blocks_.size(), i);
    }
    std::ranges::sort(places);
    for (const auto& [order, thread, index, row] : places) {
      if (index == blocks_.size()) {
        visit_transfer_(transfers[row]);
      } else {
        visit_({blocks_[index].first, blocks_[index].second, row});
      }
    }
    blocks_.clear();
  }

  void finish(const Run& run) override {
    caught_up({});
    if (finish_) {
      finish_(run);
    }
  }

private:
  std::function<void(const Sample&)> visit_;
  std::function<void(const Run&)> finish_;
  std::function<void(const Transfer&)> visit_transfer_;
  std::function<bool(const Frame&)> wants_call_;
  std::mutex mutex_;
  std::deque<std::pair<PointPtr, Block>> blocks_;
};

} // namespace

std::unique_ptr<RunConsumer> in_order(std::function<void(const Sample&)> visit,
                                      std::function<void(const Run&)> finish,
                                      std::function<void(const Transfer&)> visit_transfer,
                                      std::function<bool(const Frame&)> wants_call) {
  return std::make_unique<Sorter>(std::move(visit), std::move(finish), std::move(visit_transfer),
                                  std::move(wants_call));
}

} // namespace tacit::trace
