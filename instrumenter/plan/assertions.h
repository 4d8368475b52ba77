// The assertions that a function's authors wrote, whether or not this build tests them.
#pragma once

#include "instrumenter/plan/body_facts.h"
#include "instrumenter/plan/discarded_conditions.h"
#include "trace/model/schema.h"

namespace clang {
class ASTContext;
class Stmt;
} // namespace clang

namespace tacit::instrumenter {

/// Whether the statement is an assertion, and nothing else.
bool is_assertion(const clang::Stmt& statement, const clang::ASTContext& context);

/// Sets `preconditions`, `postconditions` and `assertions`.
void list_assertions(const clang::FunctionDecl& function, const BodyFacts& facts,
                     const DiscardedConditions& discarded, trace::Footprint& footprint);

} // namespace tacit::instrumenter
