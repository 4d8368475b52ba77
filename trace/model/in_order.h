// A run's samples one by one, in the order that they were taken, with little of it in memory.
#pragma once

#include "trace/model/run.h"

namespace tacit::trace {

struct Sample {
  const PointPtr& point;
  const Block& block;
  size_t row;

  [[nodiscard]] const Event& event() const { return block.events[row]; }
};

/// Leaves out the samples of types and of the program, which repeat those of functions. Threads
/// that were recorded far apart may come one after the other.
std::unique_ptr<RunConsumer> in_order(std::function<void(const Sample&)> visit,
                                      std::function<void(const Run&)> finish = {},
                                      std::function<void(const Transfer&)> visit_transfer = {},
                                      std::function<bool(const Frame&)> wants_call = {});

} // namespace tacit::trace
