#pragma once

#include "inference/search/program_facts.h"
#include "inference/terms/candidate.h"
#include "inference/terms/view.h"

namespace tacit::inference {

/// Adds the rules of order that rest on a call which was seen to release its object. They replace
/// equal candidates that rest on the order alone. Marks the habits among those that remain.
void propose_lifetimes(const View& view, const ProgramFacts& program_facts, Candidates& out);

} // namespace tacit::inference
