// Learns a spec from examples, and from new inputs that were made to refute it.
#pragma once

#include "fuzz/recording.h"
#include "inference/infer.h"

namespace tacit::fuzz {

/// A line that a person vouches for, and that an input breaks.
struct Refuted {
  std::string id;
  std::string violation; ///< as a check prints it
  std::string input;
  std::string file;
};

struct Refutation {
  inference::Inferred inferred;
  Inputs training; ///< all the inputs that it was learned from
  size_t examples = 0;
  size_t refuters = 0;
  size_t lines_refuted = 0;
  uint64_t tried = 0;
  size_t checked = 0;
  std::vector<Refuted> refuted;
  std::vector<Failure> failures;
};

/// `read_old` gives the spec whose decisions are kept: see inference::infer.
Refutation refute(Search& search, double budget, const spec::Spec& old,
                  const std::function<spec::Spec()>& read_old);

} // namespace tacit::fuzz
