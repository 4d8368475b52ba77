// Finds the edit that each discrepancy begins with, and makes one finding of all that have one
// cause.
#pragma once

#include "compare/engine/comparison.h"
#include "compare/verdict/differences.h"

namespace tacit::compare {

/// A discrepancy of a run that logged in which calls edited code ran.
struct Confirmed {
  Discrepancy discrepancy;
  std::vector<std::pair<std::string, std::string>> inputs;
};

using Accepts = std::function<bool(std::string_view function)>;

/// `traced` is what the probes showed of the functions inside, in some of those tests.
std::vector<Finding> blame(std::span<const Confirmed> confirmed, const Edits& edits,
                           std::span<const Finding> traced, const Accepts& accepts);

/// If the probes first saw a difference in code that was not edited, moves it to the edit before
/// it.
void blame_suspect(Finding& traced, const Edits& edits);

/// The name without the arguments of templates.
std::string pattern_of(std::string_view function);

} // namespace tacit::compare
