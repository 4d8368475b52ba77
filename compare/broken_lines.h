// Learns from the base's runs what holds in the functions that differ, and checks the new runs.
#pragma once

#include "compare/report/report.h"

namespace tacit::compare {

std::vector<BrokenLine> find_broken_lines(const trace::Sources& before, const trace::Sources& after,
                                          const Comparison& comparison);

} // namespace tacit::compare
