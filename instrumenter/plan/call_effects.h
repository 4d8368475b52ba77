// The effects of a call on its arguments: from the callee's body if that is visible, and otherwise
// from its signature.
#pragma once

#include "instrumenter/plan/effects.h"

#include <optional>

namespace tacit::instrumenter {

struct Argument {
  clang::QualType type;
  std::vector<Access> places; ///< set for an lvalue that has not been read yet
  Value value;
};

struct Call {
  const clang::FunctionDecl* callee = nullptr; ///< null if it is called through a pointer
  std::optional<Argument> object;
  std::vector<Argument> arguments;
};

/// Adds the call's effects to the caller's. Returns the call's value, or for a reference, what it
/// refers to.
Value add_call(const Call& call, const clang::FunctionDecl& caller, EffectFinder& finder,
               Effects& effects);

/// Adds the effects of a `cleanup` attribute, whose function gets the address of a local with that
/// value.
void add_cleanup(const clang::FunctionDecl* cleanup, const Value& local,
                 const clang::FunctionDecl& caller, EffectFinder& finder, Effects& effects);

/// Joins two abstract values, keeping only the first few alternatives.
void merge(Value& into, const Value& more);
/// The value of what lies at those places.
Value stored_at(const std::vector<Access>& places, clang::QualType type);
/// The elements that lie `by` further on.
std::vector<Access> shifted(const std::vector<Access>& targets, const Value& by);

} // namespace tacit::instrumenter
