#pragma once

#include "trace/model/block.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <tuple>

namespace tacit::trace {

/// The call stacks of a run, each stored once.
class CallTree {
public:
  const Frame* enter(const Point* entry, const Frame* caller, uint32_t call_line = 0) {
    const auto found = index_.find({entry, caller, call_line});
    return found != index_.end() ? found->second : add(entry, caller, call_line);
  }

private:
  using Key = std::tuple<const Point*, const Frame*, uint32_t>;

  const Frame* add(const Point* entry, const Frame* caller, uint32_t call_line);
  /// The frame with no more than that many callers.
  const Frame* shortened(const Frame* frame, uint32_t callers);

  std::deque<Frame> frames_;
  boost::unordered_flat_map<Key, const Frame*> index_;
};

} // namespace tacit::trace
