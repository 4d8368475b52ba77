#pragma once

#include "spec/spec.h"

namespace tacit {

/// What was lost, gained, weakened and strengthened, by meaning. Empty if nothing was.
std::string diff_specs(const Spec& before, const Spec& after);

} // namespace tacit
