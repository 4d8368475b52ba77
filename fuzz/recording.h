// Runs the program on inputs, each in a new process, with its probes on.
#pragma once

#include "checker/checker.h"
#include "fuzz/search.h"
#include "trace/record/collector.h"

namespace tacit::fuzz {

using Inputs = std::vector<std::string>;
using IsOver = std::function<bool()>;

/// Returns the inputs on which it ended well. Only their runs reach the consumer, with the input's
/// index as the first part of their position. The others are noted as failures.
Inputs record_inputs(Search& search, const Inputs& inputs, const trace::Choose& choose,
                     const trace::MakeConsumer& consumer, const IsOver& is_over);

/// With every line enforced.
checker::Report check_inputs(Search& search, const spec::Spec& spec, const Inputs& inputs,
                             const IsOver& is_over);

} // namespace tacit::fuzz
