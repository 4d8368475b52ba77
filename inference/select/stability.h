// Keeps a spec stable. A spec is committed, so learning it again should change only the lines that
// a change to the program or its tests affects.
#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// The inferred lines of `previous`, if it was learned with the same settings from about as many
/// runs. Otherwise none.
spec::Spec reusable_lines(const spec::Spec& previous, const spec::Spec& now, double budget);

/// Replaces the new lines of `spec` by the `old` lines that still hold, except where a new line
/// adds something. `clear_cut` has the ids of the new lines that are far above the threshold.
void keep_stable_lines(const spec::Spec& old, const Points& points,
                       const std::set<std::string>& clear_cut, spec::Spec& spec);

} // namespace tacit::inference
