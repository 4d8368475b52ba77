#pragma once

#include "analysis/coverage.h"
#include "checker/report/report.h"

namespace tacit::checker {

/// Lists each due line that no sample tested, or that some calls escaped, and why.
void list_untested(Report& report, const spec::Matcher& matcher,
                   const analysis::Coverage& coverage);

} // namespace tacit::checker
