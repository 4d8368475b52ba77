#include "trace/native/call_stack.h"

#include <cassert>
#include <utility>
#include <vector>

namespace tacit::trace {

void CallStack::keep(size_t index, KeptCalls& kept) {
  Level& level = levels_[index];
  if (std::exchange(level.call.is_kept, true)) {
    return;
  }
  const bool is_top = index + 1 == depth();
  const size_t words_end = is_top ? words_.size() : levels_[index + 1].first_word;
  const size_t elements_end = is_top ? elements_.size() : levels_[index + 1].first_element;
  kept.add({.call = level.call,
            .caller = index == 0 ? 0 : levels_[index - 1].call.id,
            .words = {words_.data() + level.first_word, words_.data() + words_end},
            .elements = {elements_.data() + level.first_element, elements_.data() + elements_end}});
}

void CallStack::set_aside(size_t depth, KeptCalls& kept) {
  while (levels_.size() > depth) {
    keep(levels_.size() - 1, kept);
    pop();
  }
}

bool CallStack::return_to(abi::Call id, size_t reach, KeptCalls& kept) {
  for (size_t above = 0; above < std::min(reach, depth()); ++above) {
    if (levels_[depth() - 1 - above].call.id == id) {
      set_aside(depth() - above, kept);
      return true;
    }
  }
  return false;
}

void CallStack::revive(abi::Call id, KeptCalls& kept) {
  assert(kept.find(id) != nullptr && "only a call that was set aside can be revived");
  // Its outer calls are revived in turn when it returns to them.
  constexpr size_t max_revived = abi::nesting_horizon;
  const KeptCall innermost = *kept.find(id); // a copy, since setting aside may make room
  set_aside(first_revived_, kept);
  first_revived_ = depth();
  std::vector<const KeptCall*> chain{&innermost};
  while (chain.size() < max_revived) {
    const KeptCall* caller = kept.find(chain.back()->caller);
    if (caller == nullptr || caller->has_ended || (depth() > 0 && caller->call.id == top()->id)) {
      break;
    }
    chain.push_back(caller);
  }
  for (size_t i = chain.size(); i-- > 0;) {
    push(chain[i]->call, chain[i]->words, chain[i]->elements);
  }
}

void CallStack::keep_all(KeptCalls& kept) {
  for (; kept_depth_ < depth(); ++kept_depth_) {
    keep(kept_depth_, kept);
  }
}

void CallStack::share_all(KeptCalls& kept) {
  keep_all(kept);
  for (; shared_depth_ < depth(); ++shared_depth_) {
    if (KeptCall* copy = kept.find(levels_[shared_depth_].call.id)) {
      copy->is_shared = true;
    }
  }
}

} // namespace tacit::trace
