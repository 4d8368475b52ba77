#pragma once

#include "trace/model/block.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>

namespace tacit::trace {

/// The call stacks of a run, each stored once.
class CallTree {
public:
  const Frame* enter(const Point* entry, const Frame* caller) {
    // Past the limit, new stacks lose their callers, so that memory stays bounded.
    constexpr size_t max_frames = size_t{1} << 18U;
    const auto found = index_.find({entry, caller});
    if (found != index_.end()) {
      return found->second;
    }
    if (frames_.size() >= max_frames && caller != nullptr) {
      return enter(entry, nullptr);
    }
    return index_[{entry, caller}] = &frames_.emplace_back(Frame{entry, caller});
  }

private:
  std::deque<Frame> frames_;
  boost::unordered_flat_map<std::pair<const Point*, const Frame*>, const Frame*> index_;
};

} // namespace tacit::trace
