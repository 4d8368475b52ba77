// Learns a spec from examples, and from new inputs that were made to refute it.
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
  std::vector<Counterexample> refuted; ///< for the lines that a person vouches for
};

/// `read_old` gives the spec whose decisions are kept: see inference::infer. `evidence` may
/// have runs already, which count as examples.
Refutation refute(InputSource& source, inference::Evidence& evidence, double budget,
                  const spec::Spec& old, const std::function<spec::Spec()>& read_old);

} // namespace tacit::fuzz
