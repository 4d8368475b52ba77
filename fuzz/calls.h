// Compares two versions of a libFuzzer target, or of a program that prints no result, by what its
// harness gets from the code that it tests: what its calls return or leave in their arguments, and
// what its callbacks are given.
//
// The harness is the source file that has LLVMFuzzerTestOneInput or main. If that is not
// instrumented, its calls are those that have no caller. Calls within the tested code do not count,
// and neither do private members, so that code may be rearranged.
#pragma once

#include "compare/engine/examples.h"
#include "fuzz/recording.h"

namespace tacit::fuzz {

struct CallDifference {
  compare::Example example;
  bool is_callback = false;
};

struct CallComparison {
  bool has_values = false;                  ///< whether the two versions had any result in common
  std::optional<CallDifference> difference; ///< the first
};

/// One comparison for each input. Where the versions differ, both run `repeats` more times, and
/// values that vary from run to run are ignored.
std::vector<CallComparison> compare_calls(Search& search, const Inputs& inputs, int repeats);

} // namespace tacit::fuzz
