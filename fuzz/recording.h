// Runs the program on inputs, each in a new process, with its probes on.
#pragma once

#include "fuzz/input_source.h"

namespace tacit::fuzz {

/// Returns how each input that was run has ended. Only the runs of those that ended well reach the
/// consumer, with the input's index as the first part of their position.
std::vector<base::Behaviour> record_version(Search& search, const Program& program,
                                            const Inputs& inputs, const trace::Choose& choose,
                                            const trace::MakeConsumer& consumer,
                                            const IsOver& is_over);

} // namespace tacit::fuzz
