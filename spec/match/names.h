// The names that a spec's lines use, and those that the training runs are known to have had.
#pragma once

#include "spec/file/spec.h"

#include <set>

namespace tacit::spec {

using Names = std::set<std::string>;

/// The functions, types and globals that the spec's inferred lines and its `known` lines name.
Names stated_names(const Spec& spec);
/// The same, with the functions that it asks to have tested.
Names learned_names(const Spec& spec);

/// The line's function or type, the functions that its rule names, and for the program, its
/// globals.
Names names_in(const Invariant& line);

/// Whether `functions` has the one that a rule about `type` calls `name`.
bool has_function(const Names& functions, const std::string& type, const std::string& name);

} // namespace tacit::spec
