// Turns the calls of a run into facts.
#pragma once

#include "compare/engine/facts.h"
#include "compare/engine/noise.h"

namespace tacit::compare {

/// How one pair of runs is compared.
struct PairSettings {
  const Correspondence& correspondence;
  Noise noise;
  /// By the function's number. The others' samples are known to be the same in both runs.
  std::vector<bool> may_differ;
  bool follows_all = false; ///< the calls that every function makes, and not only an edited one
};

std::unique_ptr<trace::RunConsumer> read_calls(const PairSettings& settings, Side side,
                                               FactTable& facts);

} // namespace tacit::compare
