#pragma once

#include "instrumenter/plan/body_facts.h"
#include "trace/model/schema.h"

namespace tacit::instrumenter {

/// Sets `statements` and `guesses`: what the function's assignments and returns suggest of its
/// exit.
void list_statements(const clang::FunctionDecl& function, const BodyFacts& facts,
                     trace::Footprint& footprint);

} // namespace tacit::instrumenter
