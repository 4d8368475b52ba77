#pragma once

#include "checker/report/report.h"

namespace tacit::checker {

/// An inferred rule about the order of calls is stale, and not broken, if it names a function that
/// is gone or was broken by a function that is new.
void excuse_changed_interfaces(Report& report, const analysis::Coverage& coverage);

/// Throws an Error for a hand-written line whose function is one slip from one that the program
/// has.
void reject_mistyped_functions(const Report& report, const analysis::Coverage& coverage);

} // namespace tacit::checker
