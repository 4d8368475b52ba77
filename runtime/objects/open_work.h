// The part of a thread's work that every probe looks at. Most calls are within an outer one on the
// same types, and these tests tell so without a call.
#pragma once

#include "abi/objects.h"

namespace tacit::runtime {

/// The outermost call that is at work on some types.
struct OutermostCall {
  static constexpr size_t max_arguments = 8;

  const void* frame;
  uintptr_t stack;
  uint64_t time;
  abi::TypeSet outer; ///< the types that outer calls were already working on
  /// The allocation numbers of its anchors' blocks, on entry.
  std::array<uint16_t, max_arguments> allocations;
};

struct OpenWork {
  static constexpr size_t max_depth = 64;

  bool is_inside; ///< set while in the code of work.cc, to keep signal handlers out
  uint32_t depth;
  abi::TypeSet busy;
  abi::TypeSet written;
  std::array<OutermostCall, max_depth> outermost_calls;
};

/// Null until the thread begins some.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local OpenWork* open_work = nullptr;

/// Whether `begin_work` would do nothing. It may say no where that is so.
[[gnu::always_inline]] inline bool is_under_way(const abi::Work& work, const void* frame,
                                                uintptr_t stack) {
  const OpenWork* open = open_work;
  if (open == nullptr || open->depth == 0) {
    return false;
  }
  const OutermostCall& top = open->outermost_calls[open->depth - 1];
  return top.stack >= stack && top.frame != frame &&
         ((work.holds & ~open->busy) | (work.writes & open->busy & ~open->written)).empty();
}

/// Null unless `begin_work` returned true for the call with that frame.
[[gnu::always_inline]] inline const OutermostCall* outermost_call_of(const void* frame) {
  const OpenWork* open = open_work;
  for (uint32_t depth = open == nullptr || open->is_inside ? 0 : open->depth; depth-- > 0;) {
    if (open->outermost_calls[depth].frame == frame) {
      return &open->outermost_calls[depth];
    }
  }
  return nullptr;
}

} // namespace tacit::runtime
