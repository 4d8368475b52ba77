// Finds a small subset of some runs from which the same invariants are learned.
#pragma once

#include "spec/file/spec.h"
#include "trace/sources.h"

namespace tacit::triage {

struct Reduction {
  std::vector<trace::Run> runs;
  size_t all_runs = 0;
  size_t enforced = 0;
  /// Of the spec's enforced lines, those that follow from the subset's spec.
  size_t recovered = 0;
  /// Of the subset's own lines, those that the other runs refute.
  size_t refuted = 0;
};

Reduction reduce(const spec::Spec& spec, const trace::Sources& traces);

} // namespace tacit::triage
