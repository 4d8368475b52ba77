// Follows the calls of a build for `tacit compare`, and logs those that cross the interface.
#pragma once

#include "abi/observed_code.h"

namespace tacit::runtime {

/// Does nothing unless the environment names an observation.
void start_observing();
void observe(const abi::ObservedModule& module);
void stop_observing(const abi::ObservedModule& module);

} // namespace tacit::runtime
