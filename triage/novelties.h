// The facts that failing runs show and passing runs do not, as traits of each run.
#pragma once

#include "triage/traits.h"

namespace tacit::triage {

struct Novelties {
  /// For each run, in the order of their positions. A passing run is judged by the others.
  std::vector<Traits> passing;
  std::vector<Traits> failing;
  std::vector<Traits> unlabelled;
  /// How many lines each function has that a failing run called; 1 if the trace does not say.
  std::map<std::string, int> lengths;
};

/// `unlabelled` may be null. It shows which of the facts are merely uncommon.
Novelties find_novelties(const trace::Sources& passing, const trace::Sources& failing,
                         const trace::Sources* unlabelled);

} // namespace tacit::triage
