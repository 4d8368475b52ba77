// Finds the edit that causes each discrepancy, and groups those with the same cause into one
// finding.
#pragma once

#include "compare/engine/comparison.h"
#include "compare/verdict/differences.h"

namespace tacit::compare {

/// A discrepancy from a run that logged in which calls edited code ran.
struct ConfirmedDiscrepancy {
  Discrepancy discrepancy;
  std::vector<std::pair<std::string, std::string>> inputs;
};

using Accepts = std::function<bool(std::string_view function)>;

/// `traced` are the findings from probes on inner functions, in some of those tests.
std::vector<Finding> blame(std::span<const ConfirmedDiscrepancy> confirmed, const Edits& edits,
                           std::span<const Finding> traced, const Accepts& accepts);

/// If the probes first saw a difference in unedited code, blames the edit that ran before it
/// instead.
void blame_suspect(Finding& traced, const Edits& edits);

/// The name without the arguments of templates.
std::string pattern_of(std::string_view function);

} // namespace tacit::compare
