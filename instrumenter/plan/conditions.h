#pragma once

#include "instrumenter/plan/body_facts.h"

namespace tacit::instrumenter {

/// The tests that a function branches on, in a spec's syntax, as conditions on its entry state.
/// Inference drops those that name something which was not recorded.
std::vector<std::string> conditions_of(const clang::FunctionDecl& function, const BodyFacts& facts);

/// The elements that it names, each at the index that it has on entry.
std::vector<std::string> subscripts_of(const clang::FunctionDecl& function, const BodyFacts& facts);

} // namespace tacit::instrumenter
