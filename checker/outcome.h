// Decides whether a check passes.
#pragma once

#include "checker/report/report.h"
#include "trace/record/collector.h"

namespace tacit::checker {

struct PassTerms {
  bool tolerate_expected = false;
  double min_exercised = 0;
  bool allow_incomplete = false;
  bool lacks_runs = false; ///< some recording was not finished
};

/// `collected` is as it is by default, if no command was run.
Outcome outcome_of(const Report& report, const trace::Collected& collected, PassTerms terms);

} // namespace tacit::checker
