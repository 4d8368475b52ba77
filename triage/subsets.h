// Inference from some of the runs in a set of traces.
#pragma once

#include "checker/checker.h"
#include "inference/infer.h"
#include "trace/sources.h"

namespace tacit::triage {

using Position = std::pair<size_t, size_t>;

/// A run that is not wanted is read, and then never finished.
spec::Spec infer_from(const trace::Sources& traces, const std::function<bool(Position)>& is_wanted,
                      double false_alarms);

analysis::Profile profile_of(const trace::Sources& traces);

/// With every line enforced.
checker::Report check_strictly(const spec::Spec& spec, const trace::Sources& traces);

} // namespace tacit::triage
