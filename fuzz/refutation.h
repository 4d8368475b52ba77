// Learns a spec by counterexample-guided refinement: from examples first, and then from fuzzed
// inputs that refute its lines.
#pragma once

#include "fuzz/input_source.h"
#include "inference/infer.h"

namespace tacit::fuzz {

struct Refutation {
  inference::Inferred inferred;
  Inputs training; ///< all the inputs that it was learned from
  size_t examples = 0;
  size_t refuters = 0;
  size_t lines_refuted = 0;
  uint64_t tried = 0;
  size_t checked = 0;
  std::vector<Counterexample> refuted; ///< for the lines that a person wrote or accepted
};

/// `read_old` gives the spec whose decisions are kept: see inference::infer. `evidence` may
/// have runs already, which count as examples.
Refutation refute(InputSource& source, inference::Evidence& evidence, double budget,
                  const spec::Spec& old, const std::function<spec::Spec()>& read_old);

} // namespace tacit::fuzz
