// An assertion reads its variables, also where this build has compiled it out.
#pragma once

#include "instrumenter/plan/effects.h"
#include "trace/model/schema.h"

namespace tacit::instrumenter {

/// Adds what the footprint's assertions read from the parameters and from `*this`.
void add_asserted_reads(const clang::FunctionDecl& function, const trace::Footprint& footprint,
                        Effects& effects);

} // namespace tacit::instrumenter
