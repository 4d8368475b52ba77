// Inference from some of the runs in a set of traces.
#pragma once

#include "checker/checker.h"
#include "inference/infer.h"
#include "trace/sources.h"

namespace tacit {

using Position = std::pair<size_t, size_t>;

/// A run that is not wanted is read, and then never finished.
Spec infer_from(const Sources& traces, const std::function<bool(Position)>& is_wanted,
                double false_alarms);

Profile profile_of(const Sources& traces);

/// With every line enforced.
Report check_strictly(const Spec& spec, const Sources& traces);

} // namespace tacit
