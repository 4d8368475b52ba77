#pragma once

#include "checker/report/report.h"

namespace tacit::checker {

/// An inferred rule about the order of calls is stale, and not broken, if it names a function that
/// is gone or was broken by a function that is new.
void excuse_changed_interfaces(Report& report, const analysis::Coverage& coverage);

/// Why a broken rule on a handle does not apply to its run, if so. A function that no training run
/// called may add a reference to a handle that it is given, or release it. `coverage` is that
/// run's.
std::optional<std::string> excuse_for_handle(const spec::Spec& spec, const Violation& violation,
                                             const analysis::Coverage& coverage);

} // namespace tacit::checker
