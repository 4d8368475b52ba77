#pragma once

#include "analysis/coverage.h"
#include "spec/match/matching.h"

namespace tacit::checker {

/// Throws an Error, with the nearest match, for a name in a hand-written line that neither the
/// build nor the training runs know. Such a line would pass for ever.
void refuse_unknown_names(const spec::Spec& spec, const spec::Matcher& matcher,
                          const analysis::Coverage& coverage);

} // namespace tacit::checker
