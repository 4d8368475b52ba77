// Corpus minimization: picks a few of the training inputs that give much the same spec.
#pragma once

#include "fuzz/refutation.h"
#include "triage/reduce.h"

namespace tacit::fuzz {

struct MinimizedCorpus {
  Inputs inputs;
  std::optional<triage::Reduction> reduction; ///< empty if all inputs had to be kept
};

/// After that many seconds, it returns the best set so far.
MinimizedCorpus minimize_corpus(InputSource& source, const Refutation& found, double seconds);

} // namespace tacit::fuzz
