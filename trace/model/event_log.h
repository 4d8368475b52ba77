// Keeps a whole run in memory, so that its samples can be visited in the order they were taken.
#pragma once

#include "trace/model/run.h"

#include <deque>

namespace tacit::trace {

struct Sample {
  const Point* point;
  const Block* block;
  size_t row;

  /// Its frame is no longer valid once the run has been read.
  [[nodiscard]] const Event& event() const { return block->events[row]; }
};

/// Leaves out the samples of types and of the program, which repeat those of functions.
class EventLog {
public:
  void add(const PointPtr& point, const Block& block);
  [[nodiscard]] std::vector<Sample> in_order() const;

private:
  std::deque<std::pair<PointPtr, Block>> blocks_;
};

/// Calls `finish` with each run's log.
MakeConsumer log_runs(const std::function<void(const Run&, EventLog)>& finish);

} // namespace tacit::trace
