// A spec is committed, so learning again should change only what the program or its tests changed.
#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// The inferred lines of a spec that was learned from about as many runs, and in the same way. Of
/// any other spec, none.
spec::Spec lines_that_may_stay(const spec::Spec& previous, const spec::Spec& now, double budget);

/// Puts those of the `old` lines that still hold in place of the new lines of `spec`, except where
/// the new ones have news. `clear_cut` has the ids of the new lines that are far above the
/// threshold.
void keep_what_stays(const spec::Spec& old, const Points& points,
                     const std::set<std::string>& clear_cut, spec::Spec& spec);

} // namespace tacit::inference
