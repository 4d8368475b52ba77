// Fuzzes with a spec as the oracle: seeks runs that break its enforced lines.
#pragma once

#include "fuzz/input_source.h"

namespace tacit::fuzz {

struct Violations {
  std::vector<Counterexample> found; ///< each for the line that its run broke first
  size_t checked = 0;
  size_t enforced = 0;
  size_t tested = 0; ///< how many of those lines some run tested
  size_t stale = 0;
};

Violations seek_violations(InputSource& source, const spec::Spec& spec, bool stops_at_first);

} // namespace tacit::fuzz
