// Finds a mistyped name in an edited line, which would otherwise hold for ever. Each function
// returns a message with the nearest name, or nothing.
#pragma once

#include "inference/evidence/evidence.h"

namespace tacit::review {

/// Checks the functions and parameters of a rule about calls, as `check` does for a typed line.
std::string name_unknown_to_runs(const spec::Spec& spec, const spec::Invariant& line,
                                 const inference::Evidence& evidence);

/// For a place without samples: a name that no heading or line of the spec has.
std::string name_unknown_to_spec(const spec::Spec& spec, const spec::Invariant& line);

} // namespace tacit::review
