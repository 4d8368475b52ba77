#pragma once

#include "instrumenter/plan/body_facts.h"

namespace tacit::instrumenter {

/// The function's branch conditions in a spec's syntax, in terms of its state on entry. Inference
/// drops those that name an unrecorded variable.
std::vector<std::string> conditions_of(const clang::FunctionDecl& function, const BodyFacts& facts);

/// The array elements that the function names, with their subscripts as they are on entry.
std::vector<std::string> subscripts_of(const clang::FunctionDecl& function, const BodyFacts& facts);

} // namespace tacit::instrumenter
