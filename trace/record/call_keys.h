// Works out what tells the calls of one function apart: see abi::CallKey.
#pragma once

#include "abi/repeats.h"
#include "trace/model/description.h"
#include "trace/native/layout.h"

namespace tacit::trace {

struct KeyPlan {
  std::vector<uint16_t> values;
  std::vector<uint16_t> addresses;
  std::vector<abi::CallKey::Sum> sums;
  std::vector<abi::CallKey::Addend> addends;
  std::vector<abi::CallKey::Sequence> sequences;
  bool needs_callers = false; ///< see abi::CallShape
};

/// The values that a pure function has on exit as it had them on entry.
Twins twins_of(const Description& description);

/// `reader` says what it can tell apart.
KeyPlan plan_key(const Description& description, const Layout& layout, RunConsumer& reader);

} // namespace tacit::trace
