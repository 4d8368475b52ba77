#pragma once

#include "checker/report/report.h"

namespace tacit::checker {

/// An inferred rule about the order of calls is stale, and not broken, if it names a function that
/// is gone or was broken by a function that is new.
void excuse_changed_interfaces(Report& report, const analysis::Coverage& coverage);

} // namespace tacit::checker
