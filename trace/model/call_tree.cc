// A recursion that calls itself from two lines has exponentially many stacks. So only a stack's
// innermost frames are kept, and fewer of those as the tree fills, which bounds its memory.
// One caller is always kept, since that tells an inner call from an outermost one.
#include "trace/model/call_tree.h"

namespace tacit::trace {
namespace {

constexpr size_t roomy_size = size_t{1} << 18U;
constexpr size_t max_size = 2 * roomy_size;
constexpr uint32_t callers_when_crowded = 2;

uint32_t callers_kept(size_t size) {
  if (size < roomy_size) {
    return max_callers;
  }
  return size < max_size ? callers_when_crowded : 1;
}

} // namespace

const Frame* CallTree::shortened(const Frame* frame, uint32_t callers) {
  if (frame->callers <= callers) {
    return frame;
  }
  return callers == 0
             ? enter(frame->entry, nullptr)
             : enter(frame->entry, shortened(frame->caller, callers - 1), frame->call_line);
}

const Frame* CallTree::add(const Point* entry, const Frame* caller, uint32_t call_line) {
  const Frame whole{entry, caller, call_line, caller == nullptr ? 0 : caller->callers + 1};
  const uint32_t kept = callers_kept(index_.size());
  if (index_.size() >= max_size && call_line != 0) {
    return enter(entry, caller);
  }
  const bool fits = whole.callers <= kept;
  const Frame* frame = fits ? &frames_.emplace_back(whole) : shortened(&whole, kept);
  if (fits || index_.size() < max_size) {
    index_[{entry, caller, call_line}] = frame;
  }
  return frame;
}

} // namespace tacit::trace
