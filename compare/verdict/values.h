// Decodes the values behind a differing digest, which a later run was told to log.
#pragma once

#include "compare/verdict/differences.h"

namespace tacit::compare {

/// The first value of that facet that differs. Returns nothing if all differences are benign: a
/// line number that has moved, an enumerator that was renumbered, or what the old version left
/// unset.
std::optional<Change> change_of_facet(const Values& old, const Values& now, const Test& test,
                                      CallIndex index, uint64_t old_key, uint64_t key,
                                      const Edits& edits);

/// The call's inputs that are simple enough to print, by their names.
std::vector<std::pair<std::string, std::string>> inputs_of(const Values& values, const Call& call,
                                                           const Edits& edits);

/// "return", "*out" or "node::next of list".
std::string name_of_facet(const Call& call, uint64_t key, const Edits& edits);

} // namespace tacit::compare
