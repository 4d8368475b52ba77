// Finds which of very many lines each run breaks. The checker would also describe each violation.
#pragma once

#include "spec/file/spec.h"

#include <set>

namespace tacit::benchmarks {

/// The runs of the folders are numbered in one sequence.
struct LineBreaks {
  std::vector<size_t> folder_of_run;
  std::vector<std::string> command_of_run;
  std::vector<std::set<size_t>> runs_of_line;
  std::vector<size_t> tests_of_line; ///< how many runs tested it
};

LineBreaks find_breaks(const spec::Spec& spec, const std::vector<std::string>& folders);

} // namespace tacit::benchmarks
