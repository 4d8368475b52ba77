// Conjectures about one call. Every observer is asked before it and after it, in a few dozen cases,
// and a conjecture is whatever then explains an answer: an argument, an earlier answer, or a
// constant.
#pragma once

#include "api/laws/conjecture.h"

namespace tacit::api {

struct Effects {
  std::vector<ConjectureGroup> groups;
  /// The call with its result named, and then the premise that it succeeded, if it can fail.
  std::string step;
  std::vector<Case> cases; ///< in which the call changed an object, or gave something
  /// How often it made its first object larger, less how often smaller.
  int growth = 0;
  bool stores_argument = false; ///< an observer then gives that back
};

Effects find_effects(const Function& function, FunctionCatalog& catalog, LawContext& context);

/// Claims that the term is null, and that it is not. Empty if that cannot be told.
std::string presence_of(const std::string& term, const Typed& type, FunctionCatalog& catalog);
std::string absence_of(const std::string& term, const Typed& type, FunctionCatalog& catalog);
/// What a law calls the result of that function.
std::string result_name(const Function& function, const Declarations& taken,
                        const FunctionCatalog& catalog);

} // namespace tacit::api
