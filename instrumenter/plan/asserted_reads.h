// Counts an assertion's variables as read, even where this build compiles the assertion out.
#pragma once

#include "instrumenter/plan/effects.h"
#include "trace/model/schema.h"

namespace tacit::instrumenter {

/// Adds what the footprint's assertions read from the parameters and from `*this`.
void add_asserted_reads(const clang::FunctionDecl& function, const trace::Footprint& footprint,
                        Effects& effects);

} // namespace tacit::instrumenter
