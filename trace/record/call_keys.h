// Works out what tells the calls of one function apart: see abi::CallKey.
#pragma once

#include "abi/repeats.h"
#include "trace/model/description.h"
#include "trace/model/run.h"

namespace tacit::trace {

struct KeyPlan {
  std::vector<uint16_t> values;
  std::vector<uint16_t> addresses;
  std::vector<abi::CallKey::Sum> sums;
  std::vector<abi::CallKey::Addend> addends;
  std::vector<abi::CallKey::Sequence> sequences;
  /// For each variable that the exit records, whether it must be read to know the key.
  std::vector<bool> is_read_on_exit;
  bool is_for_distinctions = false; ///< rather than for all that the rows hold
};

/// `points` are the description's. `reader` says what it can tell apart.
KeyPlan plan_key(const Description& description, std::span<const PointPtr> points,
                 RunConsumer& reader);

} // namespace tacit::trace
