#include "analysis/handed_objects.h"

#include "abi/exit_notes.h"

#include <algorithm>
#include <cassert>

namespace tacit::analysis {

using namespace trace;

namespace {

constexpr size_t max_live_objects = size_t{1} << 18U;

void note_leak(Fates& fates, const Event& event, bool is_outermost) {
  if (!fates.first_leak || event.order < fates.first_leak->order) {
    fates.first_leak = event;
    fates.leaked_to_caller = is_outermost;
  }
}

} // namespace

void HandedObjects::handed_out(Fates& fates, uint64_t pointer, const Event& event) {
  const uint16_t allocation = allocation_of(pointer);
  if (allocation == 0 || allocation == abi::freed_allocation) {
    return;
  }
  if (const auto known = live_.find(pointer); known != live_.end()) {
    Object& object = known->second;
    const bool is_lent = object.event.thread != event.thread || object.event.call < event.call;
    if (!is_lent) {
      object.outer = &fates;
      object.event = event;
    }
  } else if (live_.size() < max_live_objects) {
    live_.emplace(pointer, Object{&fates, &fates, event});
    by_allocation_[allocation].push_back(pointer);
  }
}

void HandedObjects::freed(uint64_t pointer, uint64_t bytes, uint32_t thread) {
  if (pointer == abi::whole_thread_note) {
    whole_thread_ = thread;
    return;
  }
  if (abi::is_exit_note(pointer)) {
    lost_.set(allocation_of(pointer));
    return;
  }
  const auto end_if_in_block = [&](uint64_t each) {
    if (each - pointer > bytes) {
      return false;
    }
    const auto found = live_.find(each);
    assert(found != live_.end() && "both tables list the same objects");
    for (Fates* fates : {found->second.inner, found->second.outer}) {
      // A pointer into the middle of a block is likely a part of what the function was given.
      fates->were_freed = fates->were_freed || each == pointer || !fates->takes_an_object;
    }
    live_.erase(found);
    return true;
  };
  const auto listed = by_allocation_.find(allocation_of(pointer));
  if (listed != by_allocation_.end() && std::erase_if(listed->second, end_if_in_block) > 0 &&
      listed->second.empty()) {
    by_allocation_.erase(listed);
  }
}

void HandedObjects::note_leaks() {
  for (const auto& [pointer, object] : live_) {
    object.outer->were_left = object.inner->were_left = true;
    if (lost_[allocation_of(pointer)]) {
      note_leak(*object.outer, object.event, /*is_outermost=*/true);
      note_leak(*object.inner, object.event, /*is_outermost=*/false);
    }
  }
}

} // namespace tacit::analysis
