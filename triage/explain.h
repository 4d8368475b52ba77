// What sets failing runs apart from passing ones, and which other runs are like them.
#pragma once

#include "spec/file/spec.h"
#include "trace/sources.h"

namespace tacit::triage {

/// A line that every passing run keeps, and some failing ones break.
struct Separator {
  spec::Invariant line;
  spec::Place place; ///< where it first broke
  std::string location;
  std::string values;
  size_t failing = 0;
  double score = 0;
};

/// A function, with what speaks most against it.
struct Suspect {
  std::string function;
  std::string reason;
  double score = 0;
};

struct Confusion {
  size_t caught = 0;
  size_t missed = 0;
  size_t false_alarms = 0;
  size_t passed = 0;
};

struct Explanation {
  size_t passing = 0;
  size_t failing = 0;
  std::vector<Separator> separators; ///< the best first
  std::vector<Suspect> suspects;     ///< likewise
  /// Of the classifier, on labelled runs that it had not seen. It needs two runs of each kind.
  std::optional<Confusion> validation;
  std::vector<std::pair<trace::Run, double>> predictions; ///< each with its probability of failure
};

/// `unlabelled` may be null.
Explanation explain(const trace::Sources& passing, const trace::Sources& failing,
                    const trace::Sources* unlabelled);

} // namespace tacit::triage
