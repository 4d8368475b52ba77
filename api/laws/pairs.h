// Conjectures about two functions: one undoes the other, both give the same, or a text may be cut
// into pieces. All that the types allow are listed, and each is tried on a few cases.
#pragma once

#include "api/laws/effects.h"

namespace tacit::api {

using AllEffects = std::map<const Function*, Effects>;

/// Of those that begin with a call of that function.
std::vector<ConjectureGroup> conjecture_pairs(const Function& first, const AllEffects& effects,
                                              FunctionCatalog& catalog, LawContext& context);

} // namespace tacit::api
