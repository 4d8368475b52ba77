// Seeks inputs on which two versions of a program differ, and one for each cause.
#pragma once

#include "compare/engine/comparison.h"
#include "fuzz/search.h"

namespace tacit::fuzz {

struct Witness {
  std::string input;
  std::string file; ///< where it was kept, if it was
  base::Behaviour was;
  base::Behaviour now;
  compare::Finding finding; ///< of no function if the old program is not instrumented
  double seconds = 0;       ///< until that cause was first found
};

struct Differences {
  std::vector<Witness> witnesses;
  std::vector<Failure> failures; ///< in both versions alike
  uint64_t tried = 0;
  size_t unsteady = 0; ///< inputs on which a version differs from itself
  double seconds = 0;
};

struct Tactics {
  bool stops_at_first = false;
  bool is_guided = true;
};

Differences seek_differences(const Settings& settings, const base::Deadline& deadline,
                             Tactics tactics);

std::string print_differences(const Differences& found);
std::string print_differences_as_json(const Differences& found);
std::string print_failures(const std::vector<Failure>& failures);
/// In quotes, and cut short if it is long.
std::string print_input(std::string_view input);

} // namespace tacit::fuzz
