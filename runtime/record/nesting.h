// The innermost calls that a stream's reader takes it to be within. Calls nearly always nest, so an
// entry names its caller only when that is not the one on top, as after a switch of fibers.
#pragma once

#include "abi/probes.h"

#include <array>

namespace tacit::runtime {

/// All zeros is its initial state. A place that holds 0 is not known, and matches no call.
class Nesting {
public:
  [[nodiscard]] bool is_on_top(abi::Call call) const { return calls_[top_] == call; }
  void enter(abi::Call call) { calls_[++top_] = call; }
  void forget() { calls_[top_] = 0; }

  void leave(abi::Call call) {
    const bool was_on_top = is_on_top(call);
    forget();
    top_ -= was_on_top ? 1 : 0;
  }

  void return_to(abi::Call call) {
    if (!is_on_top(call)) {
      forget();
      enter(call);
    }
  }

private:
  uint8_t top_; ///< wraps, so a deep recursion forgets its outer calls
  std::array<abi::Call, UINT8_MAX + 1> calls_;
};

} // namespace tacit::runtime
