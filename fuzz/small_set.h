// A few of the inputs that a spec was learned from, which give much the same lines.
#pragma once

#include "fuzz/refutation.h"
#include "triage/reduce.h"

namespace tacit::fuzz {

struct SmallSet {
  Inputs inputs;
  std::optional<triage::Reduction> reduction; ///< none if all had to be kept
};

/// After that many seconds, it settles for what it has.
SmallSet choose_small_set(InputSource& source, const Refutation& found, double seconds);

} // namespace tacit::fuzz
