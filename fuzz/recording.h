// Runs the program on inputs, each in a new process, with its probes on.
#pragma once

#include "checker/checker.h"
#include "fuzz/search.h"
#include "trace/record/collector.h"

namespace tacit::fuzz {

using Inputs = std::vector<std::string>;
using IsOver = std::function<bool()>;

/// Returns how each input that was run has ended. Only the runs of those that ended well reach the
/// consumer, with the input's index as the first part of their position.
std::vector<base::Behaviour> record_version(Search& search, const Program& program,
                                            const Inputs& inputs, const trace::Choose& choose,
                                            const trace::MakeConsumer& consumer,
                                            const IsOver& is_over);

/// Of the new version. Returns the inputs on which it ended well, and notes the others as failures.
Inputs record_inputs(Search& search, const Inputs& inputs, const trace::Choose& choose,
                     const trace::MakeConsumer& consumer, const IsOver& is_over);

/// With every line enforced.
checker::Report check_inputs(Search& search, const spec::Spec& spec, const Inputs& inputs,
                             const IsOver& is_over);

} // namespace tacit::fuzz
