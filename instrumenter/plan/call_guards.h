// A forward analysis that finds the conditions known to hold at each call in a function.
#pragma once

#include "instrumenter/plan/known_facts.h"
#include "instrumenter/plan/translator.h"

namespace clang {
class Stmt;
} // namespace clang

namespace tacit::instrumenter {

/// A call of a named function, or of a constructor.
struct DirectCall {
  const clang::FunctionDecl* callee; ///< its definition, if the file has one
  std::vector<const clang::Expr*> arguments;
  const clang::Expr* object = nullptr; ///< of a method
};
std::optional<DirectCall> as_direct_call(const clang::Stmt& statement);

/// The variables and fields that a statement stores to, or hands to a callee that may.
using StoresOf = std::function<Names(const clang::Stmt&)>;
using CallVisitor = std::function<void(const DirectCall&, const KnownFacts&)>;

/// Whether facts must be proved, or need only be likely.
enum class Certainty : uint8_t { likely, proved };

/// Visits each call in the function, with the facts known there. `translator` names their
/// variables.
void for_each_guarded_call(const clang::FunctionDecl& function, const Translator& translator,
                           Certainty certainty, KnownFacts on_entry, const StoresOf& stores_of,
                           const CallVisitor& visit);

} // namespace tacit::instrumenter
