// Writes a claim as a C or C++ condition that is true wherever the claim holds or is not evaluated.
#pragma once

#include "annotate/claim.h"

namespace tacit::annotate {

/// The values on entry that conditions at the exit use. Maps each C expression to the variable that
/// saves it, and its type.
using Snapshots = std::map<std::string, std::pair<std::string, std::string>>;

struct Condition {
  std::string text;
  std::set<std::string> snapshots; ///< those that it needs
};

/// `non_null` are the pointers that are asserted on entry. Throws Unsayable.
Condition write_condition(const Claim& claim, const instrumenter::FunctionText& function,
                          const std::set<trace::Path>& non_null, Snapshots& snapshots);

} // namespace tacit::annotate
