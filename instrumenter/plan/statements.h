#pragma once

#include "instrumenter/plan/body_facts.h"
#include "trace/model/schema.h"

namespace tacit::instrumenter {

/// Sets `statements` and `guesses`, the postconditions that the function's assignments and returns
/// suggest. Also sets `is_trivial`.
void list_statements(const clang::FunctionDecl& function, const BodyFacts& facts,
                     trace::Footprint& footprint);

/// The local that the function returns wherever it does not return a constant, or null.
const clang::VarDecl* result_local_of(const clang::FunctionDecl& function);

} // namespace tacit::instrumenter
